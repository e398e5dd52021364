#include "ops/sample_sort.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "array/access.hpp"
#include "gpula/indexing.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/group_checks.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {
namespace {

#include "ops/sort.shared.cl"

constexpr std::int64_t kMostFan = 1024;
// Testing every bucket against more ranks than this costs more than it saves.
constexpr std::int64_t kMostRanks = 64;

int bits_to_count(std::int64_t count) { return count <= 1 ? 0 : std::ilogb(count - 1) + 1; }

SortJob job_for(DType dtype, const SortRequest& request) {
  const std::uint64_t sign = std::uint64_t{1} << (8 * item_size(dtype) - 1);
  const bool missing_first = request.descending && request.dialect == Dialect::numpy;
  SortJob job{};
  job.floating = is_floating(dtype);
  std::uint64_t flip = kind_of(dtype) == Kind::unsigned_integer ? 0 : sign;
  if (request.descending) flip = ~flip;
  if (job.floating) flip = request.descending ? sign : 0;
  job.flip = static_cast<int64>(flip);
  // A rotation takes the keys of missing values from one end to the other.
  if (job.floating && missing_first) job.rotation = int64{1} << (item_size(dtype) == 8 ? 52 : 23);
  if (is_r_type(dtype)) job.rotation = missing_first ? 1 : request.descending ? 0 : -1;
  job.with_values = request.values;
  return job;
}

/// The fan of each level that cuts a line into at least `buckets`.
std::vector<int> fans_for(std::int64_t buckets, std::int64_t most_fan) {
  std::vector<int> fans;
  int levels = 1;
  for (std::int64_t reach = most_fan; reach < buckets; reach *= most_fan) ++levels;
  for (; levels > 1; --levels) {
    // A power of two fills its search tree.
    fans.push_back(1 << std::lround(std::log2(buckets) / levels));
    buckets = ceil_div(buckets, fans.back());
  }
  fans.push_back(static_cast<int>(std::max<std::int64_t>(buckets, 2)));
  return fans;
}

/// Sorts with one size of key on one device.
class Sorter {
 public:
  struct Entries {
    std::shared_ptr<Buffer> words;
    std::shared_ptr<Buffer> positions;
  };

  /// `source` is dense, and the results go to `words` and `values`.
  Sorter(const Array& source, const SortRequest& request)
      : device_(source.device()),
        request_(request),
        key_bytes_(item_size(source.dtype())),
        word_bytes_(request.positions ? 8 : key_bytes_),
        is_split_(request.positions && key_bytes_ == 8),
        group_(trusted_group_size(device_, kSortCheck,
                                  group_size_for(device_) < 64 ? 1 : group_size_for(device_))),
        source_(readable(source)),
        ranks_(request.ranks ? readable(*request.ranks) : source_) {
    const std::int64_t entry_bytes = word_bytes_ + (is_split_ ? 4 : 0);
    capacity_ = 4096;
    while (capacity_ * (entry_bytes + 2) + 4096 > device_.local_memory_bytes) capacity_ /= 2;
    batch_ = group_ == 1 ? 16384 : 16;
    while (group_ > 1 && group_ * batch_ * (entry_bytes + 2) + 6144 > device_.local_memory_bytes) {
      batch_ /= 2;
    }
    run_bits_ = is_split_ || group_ == 1 ? 3 : 4;
  }

  std::int64_t capacity() const { return capacity_; }
  /// Whether columns of this length are read in whole sectors of memory.
  bool takes_columns(std::int64_t length) const { return 4 * length <= capacity_; }

  Entries allocate(std::int64_t count, std::shared_ptr<Buffer> words = nullptr) const {
    Pool& pool = context_of(device_).pool();
    if (!words) words = pool.allocate(count * word_bytes_);
    return {words, is_split_ ? pool.allocate(count * 4) : words};
  }

  /// For lines of at most `capacity()`: see kernels/ops/sort_lines.cl.
  void sort_short(const SortJob& job, std::int64_t columns, const Entries& in, const Entries& out,
                  const std::shared_ptr<Buffer>& values, const Module& module) const {
    const cl_int bits = bits_to_count(job.length);
    const std::int64_t across = columns > 0 ? columns : job.lines;
    cl_int line_bits = std::min(bits_to_count(capacity_) - bits, bits_to_count(across));
    const auto groups = [&] { return job.lines / across * ceil_div(across, 1 << line_bits); };
    while (line_bits > 0 && bits + line_bits > 9 && groups() < device_.multiprocessors) --line_bits;
    line_bits = std::max(line_bits, run_bits_ - bits);
    module.kernel("sort_lines")
        .launch({groups(), network_operations(bits) << line_bits},
                arguments(job, in, out, values, out.words).add(columns).add(bits).add(line_bits));
  }

  /// Returns the kernels' tables. A sample comes in `in`, which is overwritten.
  Array sort_long(const SortJob& job, Entries in, const Entries& out,
                  const std::shared_ptr<Buffer>& values, const Module& module) const {
    const auto average = static_cast<std::int64_t>(request_.fill * static_cast<double>(capacity_));
    const std::vector<int> fans = fans_for(ceil_div(job.length, average), request_.most_fan);
    std::vector<SortLevel> levels;
    std::int64_t table_size = 2;
    int buckets = 1;
    for (const int fan : fans) {
      for (SortLevel& earlier : levels) earlier.leaves *= fan;
      levels.push_back(
          {table_size, levels.empty() ? 0 : levels.back().tables, buckets, fan, 1, kOversampling});
      buckets *= fan;
      table_size += 4 * job.lines * buckets;
    }
    const Array table_array = empty({table_size}, DType::uint32, device_);
    const auto tables = writable(table_array);
    const Entries sample = sorted_sample(job, buckets * kOversampling, in, table_array, module);

    const std::int64_t count = job.lines * job.length;
    const auto choices = context_of(device_).pool().allocate(2 * count);
    const Entries spare = levels.size() > 1 ? allocate(count) : out;
    const std::int64_t tile = module.group_size() * batch_;
    // A group that counts several tiles builds its search tree less often.
    const auto span = static_cast<cl_uint>(
        tile * std::clamp<std::int64_t>(count / tile / (16 * device_.multiprocessors), 1, 8));
    for (const SortLevel& level : levels) {
      const Entries& to = (&levels.back() - &level) % 2 == 0 ? out : spare;
      Arguments all = arguments(job, in, to, values, tables);
      all.add(level).add(read(sample.words)).add(read(sample.positions)).add(choices);
      const auto shares = [&](std::int64_t size) {
        Work work(job.lines * ((job.length - 1) / size + level.segments), 4 * size);
        work.is_even = level.segments == 1 || job.leading == job.length;
        return work;
      };
      module.kernel("count_buckets").launch(shares(span), Arguments(all).add(span));
      module.kernel("place_buckets").launch({job.lines * level.segments, 4 * level.fan}, all);
      module.kernel("move_entries").launch(shares(tile), all);
      if (&level == &levels.back()) {
        Work work(job.lines * buckets, network_operations(bits_to_count(average)));
        work.is_even = job.leading == job.length;
        module.kernel("sort_buckets").launch(work, all);
      }
      in = to;
    }
    return table_array;
  }

  /// Short lines need a far smaller program.
  Module module(std::int64_t length) const {
    Program program(length <= capacity_ ? "ops/sort_lines.cl" : "ops/sort.cl");
    program.define("KEY_BITS", 8 * key_bytes_)
        .define("INDEXED", request_.positions)
        .define("CAPACITY", capacity_)
        .define("RUN_BITS", run_bits_)
        .define("BATCH", batch_)
        .define("MOST_FAN", kMostFan);
    return {device_, program, group_, std::min<std::int64_t>(group_, 64)};
  }

 private:
  static constexpr int kOversampling = 16;

  static std::shared_ptr<const Buffer> read(const std::shared_ptr<Buffer>& buffer) {
    return buffer;
  }
  static std::int64_t network_operations(int bits) { return std::int64_t{2 + bits / 3} << bits; }

  Arguments arguments(const SortJob& job, const Entries& in, const Entries& out,
                      const std::shared_ptr<Buffer>& values,
                      const std::shared_ptr<Buffer>& tables) const {
    return Arguments::of(job, source_, ranks_, read(in.words), read(in.positions), out.words,
                         out.positions, values, tables);
  }

  // It also clears the tables.
  Entries sorted_sample(const SortJob& job, std::int64_t count, const Entries& in,
                        const Array& tables, const Module& module) const {
    // No result depends on the sample, and with a new seed each time no input is always unlucky.
    static std::atomic<cl_uint> seed{0};
    const Entries drawn = allocate(job.lines * count);
    module.kernel("draw_sample")
        .launch_items(job.lines * count, 16,
                      arguments(job, in, drawn, drawn.words, writable(tables))
                          .add(count)
                          .add(seed++)
                          .add(tables.size()));
    SortJob of_sample{};
    of_sample.lines = job.lines;
    of_sample.length = count;
    of_sample.leading = count;
    of_sample.is_sample = 1;
    const Entries sorted = allocate(job.lines * count);
    if (count <= capacity_) {
      sort_short(of_sample, 0, drawn, sorted, sorted.words, module);
    } else {
      sort_long(of_sample, drawn, sorted, sorted.words, module);
    }
    return sorted;
  }

  const Device& device_;
  const SortRequest& request_;
  std::int64_t key_bytes_;
  std::int64_t word_bytes_;
  bool is_split_;
  std::int64_t group_;
  std::shared_ptr<const Buffer> source_;
  std::shared_ptr<const Buffer> ranks_;
  std::int64_t capacity_;
  std::int64_t batch_;
  int run_bits_;
};

// Puts the zeros, or the NaNs, of each sorted row back in the order that they came in.
void restore_order(const Array& rows, const Array& sorted, bool of_nans) {
  const auto is_affected = [&](const Array& x) {
    return of_nans ? elementwise("isnan", {x}) : elementwise("equal", {x, 0});
  };
  for (std::int64_t i = 0; i < rows.extent(0); ++i) {
    const Array row = select(rows, 0, i);
    const Array sorted_row = select(sorted, 0, i);
    const Array start = reduce(Reduction::argmax, is_affected(sorted_row));
    const Array in_order = masked_select(row, 0, is_affected(row));
    assign(slice(sorted_row, 0, item(start).integer(), in_order.size()), in_order);
  }
}

Sorted room_for(const Array& array, const SortRequest& request) {
  Sorted room;
  if (request.values) room.values = empty(array.shape(), array.dtype(), array.device());
  if (request.positions) room.positions = empty(array.shape(), DType::int64, array.device());
  return room;
}

template <typename Change>
Sorted with_each(Sorted sorted, Change change) {
  if (sorted.values) sorted.values = change(*sorted.values);
  if (sorted.positions) sorted.positions = change(*sorted.positions);
  return sorted;
}

Sorted sorted_in_parts(const Array& rows, SortRequest request) {
  request.values = true;
  request.leading = std::nullopt;
  request.ranks = std::nullopt;
  SortJob job = job_for(rows.dtype(), request);
  job.length = rows.extent(1);
  const std::int64_t middle = job.length / 2;
  Program program("ops/sort_merge.cl");
  program.define("KEY_BITS", 8 * item_size(rows.dtype())).define("INDEXED", 1);
  const Kernel merge = Module(rows.device(), program).kernel("merge_parts");
  const Sorted out = room_for(rows, request);
  for (std::int64_t i = 0; i < rows.extent(0); ++i) {
    const Array row = select(rows, 0, i);
    const Sorted parts = room_for(row, request);
    for (const auto& [start, count] :
         {std::pair{int64{0}, middle}, {middle, job.length - middle}}) {
      const Sorted part = sample_sort(slice(row, 0, start, count), 0, request);
      assign(slice(*parts.values, 0, start, count), *part.values);
      if (part.positions) assign(slice(*parts.positions, 0, start, count), *part.positions);
    }
    job.offset = i * job.length;
    merge.launch_items(
        job.length, 128,
        Arguments::of(job, middle, readable(*parts.values),
                      readable(parts.positions.value_or(*parts.values)), writable(*out.values),
                      writable(out.positions.value_or(*out.values)), cl_int{request.positions}));
  }
  return out;
}

// `lines` is dense, with the axes (outer, length, inner).
Sorted sorted_lines(const Array& lines, const SortRequest& request) {
  const Sorter sorter(lines, request);
  const std::int64_t length = lines.extent(1);
  const std::int64_t inner = lines.extent(2);
  const bool suits_columns = sorter.takes_columns(length) && (inner >= 32 || lines.extent(0) == 1);
  const auto swapped = [](const Array& x) { return swap_axes(x, 1, 2); };
  if (inner > 1 && !suits_columns) {
    const Array rows = reshape(contiguous(swapped(lines)), {-1, length, 1});
    return with_each(sorted_lines(rows, request), [&](const Array& x) {
      return swapped(reshape(x, {lines.extent(0), inner, length}));
    });
  }
  if (length > request.longest_line) {
    return with_each(sorted_in_parts(select(lines, 2, 0), request),
                     [](const Array& x) { return expand_axis(x, 2); });
  }

  SortJob job = job_for(lines.dtype(), request);
  job.lines = lines.extent(0) * inner;
  job.length = length;
  job.offset = lines.offset();
  job.numbered = item_size(lines.dtype()) == 8 || length <= 1 << 23;
  job.leading = request.leading.value_or(length);
  if (request.ranks && request.ranks->extent(1) > kMostRanks) {
    job.leading = length;
  } else if (request.ranks) {
    job.rank_count = request.ranks->extent(1);
    job.rank_stride = request.ranks->extent(0) > 1 ? job.rank_count : 0;
  }

  const Sorted out = room_for(lines, request);
  const auto words = writable(request.positions ? *out.positions : *out.values);
  const auto values = request.values ? writable(*out.values) : words;
  const Module module = sorter.module(length);
  if (length <= sorter.capacity()) {
    sorter.sort_short(job, inner > 1 ? inner : 0, {words, words}, {words, words}, values, module);
    return out;
  }
  const Sorter::Entries entries = sorter.allocate(lines.size(), words);
  const Array tables = sorter.sort_long(job, entries, entries, values, module);
  if (job.floating && !job.numbered && !request.positions && !request.leading) {
    const std::vector<double> reordered = fetch(slice(tables, 0, 0, 2));
    for (const bool of_nans : {false, true}) {
      if (reordered[of_nans] == 0) continue;
      restore_order(select(lines, 2, 0), select(*out.values, 2, 0), of_nans);
    }
  }
  return out;
}

}  // namespace

Sorted sample_sort(const Array& array, int axis, const SortRequest& request) {
  if (array.size() == 0) return room_for(array, request);
  if (item_size(array.dtype()) < 4) {
    Sorted sorted = sample_sort(astype(array, DType::int32), axis, request);
    if (sorted.values) sorted.values = astype(*sorted.values, array.dtype());
    return sorted;
  }
  if (request.ranks &&
      (request.ranks->offset() != 0 || !request.ranks->is_contiguous(Order::row_major))) {
    SortRequest dense = request;
    dense.ranks = copy(*request.ranks, Order::row_major);
    return sample_sort(array, axis, dense);
  }
  // With more axes, a transpose would change the order of the lines that `ranks` goes by.
  if (!array.is_contiguous(Order::row_major) && array.is_contiguous(Order::column_major) &&
      (array.rank() == 2 || !request.ranks)) {
    return with_each(sample_sort(transpose(array), array.rank() - 1 - axis, request),
                     [](const Array& x) { return transpose(x); });
  }
  const std::int64_t outer = element_count({array.shape().begin(), array.shape().begin() + axis});
  const Array lines = reshape(contiguous(array), {outer, array.extent(axis), -1});
  return with_each(sorted_lines(lines, request),
                   [&](const Array& x) { return reshape(x, array.shape()); });
}

}  // namespace gpula
