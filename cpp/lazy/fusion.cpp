#include "lazy/fusion.hpp"

#include <algorithm>

#include "lazy/launch.hpp"
#include "lazy/one_offs.hpp"
#include "lazy/pass_text.hpp"
#include "lazy/trace.hpp"

namespace gpula {

Fusion::Fusion(const Array& value) {
  const Graph::Walk walk(value.storage()->graph());
  unfuse_if_one_off(*value.storage());
  while (true) {
    Trace trace(value.device(), value.shape(), false);
    const int root = trace.add(value);
    if (trace.compute_blockers()) continue;
    trace.mark_fused();
    value_ = trace.visits[root].step;
    pass_ = std::move(trace.pass);
    return;
  }
}

void Fusion::define_in(Program& program, const std::vector<LoopAxis>& axes, bool flat) const {
  define_element(program, pass_, axes, flat, value_);
}

void Fusion::store(const Shape& shape, std::shared_ptr<Buffer> out, const Strides& strides) const {
  Pass part = pass_;
  std::copy(shape.begin(), shape.end(), part.extents.begin());
  part.outputs.push_back({std::move(out), value_, 0, {}});
  std::copy(strides.begin(), strides.end(), part.outputs[0].strides.begin());
  launch(part);
}

}  // namespace gpula
