#include "ops/sorter.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "array/access.hpp"
#include "base/text.hpp"
#include "discovery/profile.hpp"
#include "ops/group_checks.hpp"

namespace gpula {
namespace {

constexpr std::int64_t kMostFan = 1024;
// A line that is sorted by runs is cut into runs of 2 to this power.
constexpr cl_int kRunLengthBits = 10;
// The searches of runs that a multiprocessor makes in the time that buckets take to set up.
constexpr std::int64_t kSearchesEach = 8192;
// The local memory of kernels/ops/sort_buckets.cl, beside its entries and counters.
constexpr std::int64_t kSpareBytes = 2048;

int bits_to_count(std::int64_t count) { return count <= 1 ? 0 : std::ilogb(count - 1) + 1; }

std::int64_t network_operations(int bits) { return std::int64_t{2 + bits / 3} << bits; }

std::int64_t entry_bytes_for(const Array& source, bool with_positions) {
  return item_size(source.dtype()) + (with_positions ? 4 : 0);
}

constexpr std::int64_t kUsualCapacity = 4096;

// Mesa's software device compiles at every launch, and takes minutes over long unrolled code.
bool needs_short_code(const Device& device) { return contains(device.name, "llvmpipe"); }

std::int64_t capacity_for(const Device& device, std::int64_t entry_bytes,
                          std::int64_t capacity = kUsualCapacity) {
  if (needs_short_code(device)) capacity = 1 << kRunLengthBits;
  while (capacity * (entry_bytes + 1) + 2 * kSpareBytes > device.local_memory_bytes) capacity /= 2;
  return capacity;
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

std::shared_ptr<const Buffer> read(const std::shared_ptr<Buffer>& buffer) { return buffer; }

}  // namespace

Sorter::Sorter(const Array& source, std::int64_t length, const SortRequest& request)
    : device_(source.device()),
      request_(request),
      key_bytes_(item_size(source.dtype())),
      entry_bytes_(entry_bytes_for(source, request.positions)),
      capacity_(capacity_for(device_, entry_bytes_)),
      bucket_capacity_(capacity_for(device_, entry_bytes_,
                                    entry_bytes_ == 4 ? 2 * kUsualCapacity : kUsualCapacity)),
      method_(method_for(source.size() / length, length)),
      group_(trusted_group_size(
          device_, sort_check(key_bytes_, request.positions, method_ == Method::buckets),
          group_size_for(device_) < 64 ? 1 : group_size_for(device_))),
      source_(readable(source)),
      ranks_(request.ranks ? readable(*request.ranks) : source_) {
  batch_ = needs_short_code(device_) ? 2 : group_ == 1 ? 16384 : 16;
  while (group_ > 1 && group_ * batch_ * (entry_bytes_ + 2) + 6400 > device_.local_memory_bytes) {
    batch_ /= 2;
  }
}

bool Sorter::takes_columns(const Array& source, std::int64_t length, bool with_positions) {
  const std::int64_t capacity =
      capacity_for(source.device(), entry_bytes_for(source, with_positions));
  return length <= std::min<std::int64_t>(capacity / 4, 1 << kRunLengthBits);
}

std::optional<Array> Sorter::sort(const SortJob& job, std::int64_t columns,
                                  const std::shared_ptr<Buffer>& words,
                                  const std::shared_ptr<Buffer>& values) const {
  const Entries out =
      method_ == Method::buckets ? allocate(job.lines * job.length, words) : Entries{words, words};
  return sort(method_, job, columns, {out, out, values});
}

Sorter::Method Sorter::method_for(std::int64_t lines, std::int64_t length) const {
  const std::int64_t runs = ceil_div(length, 1 << kRunLengthBits);
  const std::int64_t most = request_.most_searches.value_or(
      device_.type == DeviceType::cpu ? 0 : kSearchesEach * device_.multiprocessors);
  if (runs > 1 && lines * length <= most / runs) return Method::runs;
  return length <= capacity_ ? Method::whole_lines : Method::buckets;
}

// Longer runs take fewer steps, but more registers and a longer build. Buckets seldom need them.
int Sorter::run_bits_for(Method method) const {
  if (needs_short_code(device_)) return 1;
  if (method == Method::buckets) return group_ == 1 ? 1 : 3;
  return group_ == 1 ? 2 : entry_bytes_ > 8 ? 3 : 4;
}

Module Sorter::module_for(Method method) const {
  Program program(method == Method::buckets ? "ops/sort.cl" : "ops/sort_lines.cl");
  program.define("KEY_BITS", 8 * key_bytes_)
      .define("INDEXED", request_.positions)
      .define("CAPACITY", method == Method::buckets ? bucket_capacity_ : capacity_)
      .define("LOADS", group_ == 1 || needs_short_code(device_) ? 1 : 8)
      .define("RUN_BITS", run_bits_for(method));
  if (method == Method::buckets) {
    const std::int64_t left =
        device_.local_memory_bytes - bucket_capacity_ * entry_bytes_ - kSpareBytes - 4 * group_;
    program.define("BATCH", batch_)
        .define("MOST_FAN", kMostFan)
        .define("COUNTERS", std::min(left / 4, bucket_capacity_ * 3 / 4))
        .define("EARLY_RETURNS", is_real_gpu(device_));
  }
  return {device_, program, group_, std::min<std::int64_t>(group_, 64)};
}

Sorter::Entries Sorter::allocate(std::int64_t count, std::shared_ptr<Buffer> words) const {
  Pool& pool = context_of(device_).pool();
  if (!words) words = pool.allocate(count * std::min<std::int64_t>(entry_bytes_, 8));
  return {words, entry_bytes_ > 8 ? pool.allocate(count * 4) : words};
}

Arguments Sorter::arguments(const SortJob& job, const Buffers& buffers,
                            const std::shared_ptr<Buffer>& tables) const {
  return Arguments::of(job, source_, ranks_, read(buffers.in.words), read(buffers.in.positions),
                       buffers.out.words, buffers.out.positions, buffers.values, tables);
}

std::optional<Array> Sorter::sort(Method method, const SortJob& job, std::int64_t columns,
                                  const Buffers& buffers) const {
  if (method == Method::buckets) return sort_by_buckets(job, buffers);
  method == Method::runs ? sort_by_runs(job, buffers) : sort_whole_lines(job, columns, buffers);
  return std::nullopt;
}

void Sorter::sort_whole_lines(const SortJob& job, std::int64_t columns,
                              const Buffers& buffers) const {
  const cl_int bits = bits_to_count(job.length);
  const std::int64_t across = columns > 0 ? columns : job.lines;
  cl_int line_bits = std::min(bits_to_count(capacity_) - bits, bits_to_count(across));
  const auto groups = [&] { return job.lines / across * ceil_div(across, 1 << line_bits); };
  while (line_bits > 0 && bits + line_bits > 9 && groups() < device_.multiprocessors) --line_bits;
  line_bits = std::max(line_bits, run_bits_for(Method::whole_lines) - bits);
  module_for(Method::whole_lines)
      .kernel("sort_lines")
      .launch({groups(), network_operations(bits) << line_bits},
              arguments(job, buffers, buffers.out.words).add(columns).add(bits).add(line_bits));
}

void Sorter::sort_by_runs(const SortJob& job, const Buffers& buffers) const {
  const std::int64_t count = job.lines * job.length;
  const std::int64_t runs = ceil_div(job.length, 1 << kRunLengthBits);
  const Module module = module_for(Method::runs);
  const Entries sorted_runs = allocate(count);
  module.kernel("sort_lines")
      .launch({job.lines * runs, network_operations(kRunLengthBits)},
              arguments(job, {buffers.in, sorted_runs, buffers.values}, buffers.values)
                  .add(std::int64_t{0})
                  .add(kRunLengthBits)
                  .add(cl_int{0}));
  module.kernel("merge_runs")
      .launch_items(count, runs * kRunLengthBits,
                    arguments(job, {sorted_runs, buffers.out, buffers.values}, buffers.values)
                        .add(kRunLengthBits));
}

Array Sorter::sort_by_buckets(const SortJob& job, const Buffers& buffers) const {
  const std::int64_t count = job.lines * job.length;
  // A bucket's size varies as one over the root of the oversampling. A long sort can afford a large
  // sample, and so fuller buckets, and a selection sorts so few of them that a small one will do.
  const bool selects = job.leading < job.length / 16;
  const bool is_long = count >= 1 << 24 && !selects;
  const int oversampling = selects ? 10 : is_long ? 32 : 16;
  const auto average = static_cast<std::int64_t>(
      request_.fill * static_cast<double>(is_long ? bucket_capacity_ * 16 / 10 : capacity_));
  std::vector<SortLevel> levels;
  std::int64_t table_size = 2;
  int buckets = 1;
  for (const int fan : fans_for(ceil_div(job.length, average), request_.most_fan)) {
    for (SortLevel& earlier : levels) earlier.leaves *= fan;
    levels.push_back(
        {table_size, levels.empty() ? 0 : levels.back().tables, buckets, fan, 1, oversampling});
    buckets *= fan;
    table_size += 4 * job.lines * buckets;
  }
  const Module module = module_for(Method::buckets);
  Array tables = empty({table_size}, DType::uint32, device_);
  const Entries sample = sorted_sample(job, buckets * oversampling, buffers.in, tables, module);

  const auto choices = context_of(device_).pool().allocate(2 * count);
  const Entries spare = levels.size() > 1 ? allocate(count) : buffers.out;
  const std::int64_t tile = module.group_size() * batch_;
  // A group that counts several tiles builds its search tree less often.
  const auto span = static_cast<cl_uint>(
      tile * std::clamp<std::int64_t>(count / tile / (16 * device_.multiprocessors), 1, 8));
  Entries from = buffers.in;
  for (const SortLevel& level : levels) {
    const Entries& to = (&levels.back() - &level) % 2 == 0 ? buffers.out : spare;
    Arguments all = arguments(job, {from, to, buffers.values}, writable(tables));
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
    from = to;
  }
  return tables;
}

Sorter::Entries Sorter::sorted_sample(const SortJob& job, std::int64_t count, const Entries& in,
                                      const Array& tables, const Module& module) const {
  // No result depends on the sample, and with a new seed each time no input is always unlucky.
  static std::atomic<cl_uint> seed{0};
  const Entries drawn = allocate(job.lines * count);
  module.kernel("draw_sample")
      .launch_items(job.lines * count, 16,
                    arguments(job, {in, drawn, drawn.words}, writable(tables))
                        .add(count)
                        .add(seed++)
                        .add(tables.size()));
  SortJob of_sample{};
  of_sample.lines = job.lines;
  of_sample.length = count;
  of_sample.leading = count;
  of_sample.is_sample = 1;
  Entries sorted = allocate(job.lines * count);
  sort(method_for(job.lines, count), of_sample, 0, {drawn, sorted, sorted.words});
  return sorted;
}

}  // namespace gpula
