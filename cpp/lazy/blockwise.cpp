#include "lazy/blockwise.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "device/transfers.hpp"
#include "lazy/fusion.hpp"

namespace gpula {

namespace {

struct BlockwiseDownload {
  const Array& wanted;
  char* data;
  const Strides& strides;
  std::shared_ptr<Buffer> block;
  std::int64_t block_elements;

  // `fusion` gives a dense part of the result, which starts at its element `first`.
  void run(Fusion fusion, Shape shape, std::int64_t first) const {
    const std::int64_t count = element_count(shape);
    const std::int64_t begin = std::max(first, wanted.offset());
    const std::int64_t end = std::min(first + count, wanted.offset() + wanted.size());
    if (begin >= end) return;
    if (count <= block_elements) {
      const std::int64_t size = item_size(wanted.dtype());
      fusion.store(shape, block, strides);
      return context_of(wanted).transfers().download(*block, (begin - first) * size,
                                                     data + (begin - wanted.offset()) * size,
                                                     (end - begin) * size);
    }
    int slowest = 0;
    while (shape[slowest] == 1 || shape[slowest] * strides[slowest] != count) ++slowest;
    const std::int64_t extent = shape[slowest];
    const std::int64_t half = shape[slowest] = extent / 2;
    run(fusion, shape, first);
    fusion.advance(slowest, half);
    shape[slowest] = extent - half;
    run(fusion, shape, first + half * strides[slowest]);
  }
};

}  // namespace

bool download_blockwise(const Array& dense, void* data) {
  const Graph::Walk walk(dense.storage()->graph());
  const Expression* pending = expression_of(*dense.storage());
  if (!pending || pending->lines || pending->result_dtype != dense.dtype()) return false;
  // A copy, because a collection on the way may run code that computes the result.
  const Strides strides = pending->strides();
  const Shape shape = pending->shape();
  const Fusion fusion({dense.storage(), dense.dtype(), shape, strides, 0});
  Pool& pool = context_of(dense).pool();
  const std::int64_t room = pool.limit() - pool.usage().in_use;
  const std::int64_t bytes = std::clamp<std::int64_t>(room / 2, 512, std::int64_t{16} << 20);
  BlockwiseDownload{dense, static_cast<char*>(data), strides, pool.allocate(bytes),
                    bytes / item_size(dense.dtype())}
      .run(fusion, shape, 0);
  return true;
}

}  // namespace gpula
