// Brings host matrices to a device a block of rows at a time.

#include "stats/row_blocks.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <future>

#include "array/access.hpp"
#include "array/host_conversion.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/progress.hpp"
#include "device/transfers.hpp"

namespace gpula {
namespace {

// `count` elements that lie `step` bytes apart, as contiguous ones of type `stored`.
void read_run(const HostMatrix& matrix, std::int64_t from, std::int64_t step, std::int64_t count,
              char* to, DType stored) {
  const std::int64_t size = item_size(matrix.dtype);
  std::vector<char> unconverted(stored == matrix.dtype ? 0 : count * size);
  char* raw = unconverted.empty() ? to : unconverted.data();
  const std::int64_t together = step == size ? count : 1;
  for (std::int64_t i = 0; i < count; i += together) {
    matrix.read(raw + i * size, from + i * step, together * size);
  }
  if (matrix.byte_swapped) {
    const std::int64_t word = kind_of(matrix.dtype) == Kind::complex ? size / 2 : size;
    for (char* at = raw; at < raw + count * size; at += word) std::reverse(at, at + word);
  }
  if (raw != to) convert_on_host(raw, matrix.dtype, to, stored, count);
}

// Rows of a host matrix, and the device array that is to hold them in the same order.
class Delivery {
 public:
  Delivery(const HostMatrix& matrix, std::int64_t first, std::int64_t rows, const Device& device)
      : matrix_(matrix),
        start_(first * matrix.row_step),
        by_rows_(matrix.columns > 1 && std::abs(matrix.column_step) < std::abs(matrix.row_step)),
        block_(empty({rows, matrix.columns}, default_dtype(matrix.dtype, device), device,
                     by_rows_ ? Order::row_major : Order::column_major)),
        buffer_(writable(block_)) {}

  const Array& block() const { return block_; }

  void make(Transfers& transfers) const {
    transfers.upload_beside_work(
        *buffer_, block_.bytes(),
        [this](char* to, std::int64_t from, std::int64_t bytes) { pack(to, from, bytes); });
  }

 private:
  void pack(char* to, std::int64_t from, std::int64_t bytes) const {
    const std::int64_t size = item_size(block_.dtype());
    const std::int64_t along = by_rows_ ? matrix_.column_step : matrix_.row_step;
    const std::int64_t across = by_rows_ ? matrix_.row_step : matrix_.column_step;
    std::int64_t line = block_.extent(by_rows_ ? 1 : 0);
    if (across == line * along) line = block_.size();
    for (std::int64_t at = from / size, end = (from + bytes) / size; at < end;) {
      const std::int64_t count = std::min(end - at, line - at % line);
      read_run(matrix_, start_ + at / line * across + at % line * along, along, count, to,
               block_.dtype());
      to += count * size;
      at += count;
    }
  }

  const HostMatrix& matrix_;
  std::int64_t start_;
  bool by_rows_;
  Array block_;
  std::shared_ptr<Buffer> buffer_;
};

std::int64_t rows_in_block(Context& context, std::int64_t columns, int copies) {
  // Larger blocks gain nothing, and make the first and last, which overlap nothing, take longer.
  const std::int64_t most =
      std::min<std::int64_t>(512 << 20, context.device().max_buffer_bytes / 4);
  Pool::Usage usage = context.pool().usage();
  // Arrays that the host has yet to collect would make the blocks needlessly small.
  if (usage.in_use > usage.limit / 2 && host().collect_garbage) {
    host().collect_garbage(true);
    usage = context.pool().usage();
  }
  const std::int64_t bytes = std::min(most, (usage.limit - usage.in_use) / (copies + 3));
  return std::max<std::int64_t>(1, bytes / 8 / std::max<std::int64_t>(1, columns));
}

}  // namespace

HostMatrix::Reader memory_reader(const void* first) {
  return [first](char* to, std::int64_t from, std::int64_t bytes) {
    std::memcpy(to, static_cast<const char*>(first) + from, bytes);
  };
}

// Mapping the file would kill the process if the file shrank meanwhile.
HostMatrix::Reader file_reader(const std::string& path, std::int64_t offset, double bytes) {
  const std::filesystem::path file = std::filesystem::u8path(path);
  std::error_code fault;
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(file, fault));
  if (fault) throw ValueError(text("cannot read ", path, ": ", fault.message()));
  if (static_cast<double>(size - offset) != bytes) {
    throw ValueError(text(path, " has ", size - offset, " bytes of data, but the matrix needs ",
                          bytes, ". Check its extents, type and offset."));
  }
  return [file, path, offset](char* to, std::int64_t from, std::int64_t count) {
    if (!std::ifstream(file, std::ios::binary).seekg(offset + from).read(to, count)) {
      throw ValueError(text("cannot read ", path, " at byte ", offset + from));
    }
  };
}

void for_each_row_block(const char* task, const std::vector<HostMatrix>& matrices,
                        const Device& device, int copies,
                        const std::function<void(const std::vector<Array>&)>& use) {
  const std::int64_t rows = matrices.front().rows;
  std::int64_t columns = 0;
  for (const HostMatrix& matrix : matrices) {
    columns += matrix.columns * (kind_of(matrix.dtype) == Kind::complex ? 2 : 1);
    if (matrix.rows == rows) continue;
    throw ValueError(text(task, ": the matrices need the same number of rows, not ", rows, " and ",
                          matrix.rows));
  }
  Context& context = context_of(device);
  const std::int64_t step = rows_in_block(context, columns, copies);
  Progress progress(task);

  std::vector<Array> arrived;
  for (std::int64_t first = 0; first == 0 || first < rows; first += step) {
    std::vector<Delivery> deliveries;
    deliveries.reserve(matrices.size());
    for (const HostMatrix& matrix : matrices) {
      deliveries.emplace_back(matrix, first, std::min(step, rows - first), device);
    }
    std::future<void> copying = std::async(std::launch::async, [&] {
      for (const Delivery& delivery : deliveries) delivery.make(context.transfers());
    });
    if (first > 0) {
      use(arrived);
      progress.reach(static_cast<double>(first) / static_cast<double>(rows));
      check_interrupt();
    }
    copying.get();
    arrived.clear();
    for (const Delivery& delivery : deliveries) arrived.push_back(delivery.block());
  }
  use(arrived);
}

}  // namespace gpula
