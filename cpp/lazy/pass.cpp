#include "lazy/pass.hpp"

#include <algorithm>
#include <unordered_map>

#include "array/access.hpp"

namespace gpula {

namespace {

constexpr std::size_t kMostSteps = 200;
constexpr std::size_t kMostArrays = 32;

void add_layout(Arguments& arguments, std::int64_t offset, const std::vector<LoopAxis>& axes,
                std::size_t array) {
  std::array<std::int64_t, kMaxRank + 3> layout;
  layout[0] = offset;
  for (std::size_t i = 0; i < axes.size(); ++i) layout[i + 1] = axes[i].strides[array];
  arguments.add_bytes(layout.data(), (axes.size() + 1) * sizeof offset);
}

}  // namespace

std::vector<LoopAxis> merged_axes(std::vector<LoopAxis> axes) {
  std::size_t count = 0;
  for (LoopAxis& axis : axes) {
    if (axis.extent == 1) continue;
    const auto continues = [&](std::int64_t stride, std::int64_t before) {
      return stride == before * axes[count - 1].extent;
    };
    if (count > 0 && std::equal(axis.strides.begin(), axis.strides.end(),
                                axes[count - 1].strides.begin(), continues)) {
      axes[count - 1].extent *= axis.extent;
    } else {
      std::swap(axes[count++], axis);
    }
  }
  axes.resize(count);
  return axes;
}

bool Pass::varies(const PassStrides& strides) const {
  return !lines ||
         std::any_of(reduced.begin(), reduced.end(), [&](int axis) { return strides[axis] != 0; });
}

int Pass::sweeps() const {
  int count = 1;
  for (const Step& step : steps) count = std::max(count, step.sweeps + (step.varies ? 1 : 0));
  for (const Output& output : outputs) {
    if (varies(output.strides)) count = std::max(count, steps[output.step].sweeps + 1);
  }
  return count;
}

std::int64_t Pass::operations() const {
  auto count = static_cast<std::int64_t>(outputs.size());
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::apply) count += step.operation->formula(step.operand_dtype).cost;
    if (step.kind != Step::Kind::scalar) count += step.kind == Step::Kind::load ? 1 : 4;
  }
  return count;
}

bool Pass::fits(int more) const {
  const auto axes =
      std::count_if(extents.begin(), extents.begin() + rank, [](auto n) { return n != 1; });
  const std::int64_t layout_bytes = 8 + 8 * std::max<std::int64_t>(axes + 1, 3);
  const auto arrays = leaves.size() + outputs.size() + more;
  constexpr std::int64_t kOwnBytes = 64;
  const auto bytes = static_cast<std::int64_t>(arrays * (8 + layout_bytes) + 16 * extras.size());
  return steps.size() <= kMostSteps && arrays <= kMostArrays && extras.size() < 100 &&
         bytes + layout_bytes + kOwnBytes <= device->max_argument_bytes;
}

LoopAxis Pass::loop_axis(int axis) const {
  LoopAxis loop{extents[axis], {}};
  loop.strides.reserve(leaves.size() + outputs.size());
  for (const Leaf& leaf : leaves) loop.strides.push_back(leaf.strides[axis]);
  for (const Output& output : outputs) loop.strides.push_back(output.strides[axis]);
  return loop;
}

void Pass::add_arguments(Arguments& arguments, const std::vector<LoopAxis>& axes) const {
  std::size_t array = 0;
  for (const Leaf& leaf : leaves) {
    if (leaf.buffer) arguments.add(leaf.buffer);
    add_layout(arguments, leaf.offset, axes, array++);
  }
  for (const Output& output : outputs) {
    add_layout(arguments.add(output.buffer), output.offset, axes, array++);
  }
  for (const Extra& extra : extras) {
    if (const auto* scalar = std::get_if<Scalar>(&extra)) {
      arguments.add_bytes(scalar->data(), item_size(scalar->dtype()));
    } else if (const auto* table = std::get_if<std::shared_ptr<const Buffer>>(&extra)) {
      arguments.add(*table);
    } else {
      arguments.add(std::get<WarningFlags*>(extra)->buffer());
    }
  }
}

std::string Pass::form() const {
  std::string bytes;
  bytes.reserve(32 * steps.size() + 96);
  for (const Step& step : steps) {
    const std::array<std::uint8_t, 9> fields{static_cast<std::uint8_t>(step.dialect),
                                             static_cast<std::uint8_t>(step.operand_dtype),
                                             static_cast<std::uint8_t>(step.result_dtype),
                                             static_cast<std::uint8_t>(step.fold),
                                             static_cast<std::uint8_t>(step.kind),
                                             static_cast<std::uint8_t>(step.slot),
                                             step.skips_missing,
                                             step.varies,
                                             step.arity};
    append_bytes(bytes, step.operation, fields, step.inputs);
  }
  for (const Output& output : outputs) append_bytes(bytes, output.step, varies(output.strides));
  append_bytes(bytes, steps.size(), outputs.size());
  return bytes;
}

void Pass::launched() const {
  for (const std::shared_ptr<Warning>& warning : warnings) *warning = Warning::none;
}

void add_extents(Arguments& arguments, const std::vector<LoopAxis>& axes) {
  std::array<std::int64_t, kMaxRank + 2> extents;
  for (std::size_t i = 0; i < axes.size(); ++i) extents[i] = axes[i].extent;
  arguments.add_bytes(extents.data(), axes.size() * sizeof(std::int64_t));
}

Kernel remembered_kernel(const Device& device, std::string key,
                         const std::function<Kernel()>& build) {
  // Few enough not to keep alive much that the cache of programs has let go.
  constexpr std::size_t kMostKernels = ProgramCache::kMostPrograms / 4;
  static std::mutex mutex;
  static auto& kernels = *new std::unordered_map<std::string, Kernel>;
  append_bytes(key, &device);
  std::unique_lock lock(mutex);
  if (const auto found = kernels.find(key); found != kernels.end()) return found->second;
  lock.unlock();
  Kernel kernel = build();
  // Released after the lock is, because that waits for the compiler.
  std::unordered_map<std::string, Kernel> forgotten;
  const std::lock_guard again(mutex);
  if (kernels.size() == kMostKernels) forgotten.swap(kernels);
  kernels.emplace(std::move(key), kernel);
  return kernel;
}

}  // namespace gpula
