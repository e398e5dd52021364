#pragma once

#include "device/kernel.hpp"
#include "ops/sample_sort.hpp"

namespace gpula {

#include "ops/sort.shared.cl"

/// Launches the kernels that sort lines of one length, with one size of key, on one device.
class Sorter {
 public:
  /// `source` is dense, and holds lines of `length`.
  Sorter(const Array& source, std::int64_t length, const SortRequest& request);

  /// Whether columns of this length are read in whole sectors of memory.
  static bool takes_columns(const Array& source, std::int64_t length, bool with_positions);

  /// Writes positions to `words` and values to `values`; unless both are wanted, the two are one.
  /// `columns` is as for kernels/ops/sort_lines.cl. Returns the tables of kernels/ops/sort.cl, if
  /// that served.
  std::optional<Array> sort(const SortJob& job, std::int64_t columns,
                            const std::shared_ptr<Buffer>& words,
                            const std::shared_ptr<Buffer>& values) const;

 private:
  enum class Method : std::uint8_t { whole_lines, runs, buckets };
  struct Entries {
    std::shared_ptr<Buffer> words;
    std::shared_ptr<Buffer> positions;
  };
  /// A sample comes in `in`, which may be overwritten. Other entries come from the source.
  struct Buffers {
    Entries in;
    Entries out;
    std::shared_ptr<Buffer> values;
  };

  Method method_for(std::int64_t lines, std::int64_t length) const;
  int run_bits_for(Method method) const;
  Module module_for(Method method) const;
  Entries allocate(std::int64_t count, std::shared_ptr<Buffer> words = nullptr) const;
  Arguments arguments(const SortJob& job, const Buffers& buffers,
                      const std::shared_ptr<Buffer>& tables) const;

  std::optional<Array> sort(Method method, const SortJob& job, std::int64_t columns,
                            const Buffers& buffers) const;
  void sort_whole_lines(const SortJob& job, std::int64_t columns, const Buffers& buffers) const;
  void sort_by_runs(const SortJob& job, const Buffers& buffers) const;
  Array sort_by_buckets(const SortJob& job, const Buffers& buffers) const;
  /// It also clears the tables.
  Entries sorted_sample(const SortJob& job, std::int64_t count, const Entries& in,
                        const Array& tables, const Module& module) const;

  const Device& device_;
  const SortRequest& request_;
  std::int64_t key_bytes_;
  std::int64_t entry_bytes_;
  /// The entries that a group sorts in local memory.
  std::int64_t capacity_;
  std::int64_t bucket_capacity_;
  Method method_;
  std::int64_t group_;
  /// The entries that an item moves to their buckets.
  std::int64_t batch_;
  std::shared_ptr<const Buffer> source_;
  std::shared_ptr<const Buffer> ranks_;
};

}  // namespace gpula
