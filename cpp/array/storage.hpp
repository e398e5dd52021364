#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "device/pool.hpp"
#include "gpula/elementwise.hpp"
#include "lazy/operations.hpp"

namespace gpula {

/// One operation that has not been run.
struct Expression {
  const Operation* operation = nullptr;
  Dialect dialect = Dialect::numpy;
  /// Arrays are broadcast to `shape`.
  std::vector<Operand> operands;
  /// What the operands are converted to, and what comes out.
  DType operand_dtype = DType::float64;
  DType result_dtype = DType::float64;
  Shape shape;
  /// The dense layout that the result will have.
  Strides strides;
  /// The array whose memory "look_up" reads.
  std::optional<Array> table;
  /// R's warning, if the operation can give one.
  const char* warning = nullptr;

  /// The size of the tree below, and the computed storages at its leaves, with their sizes.
  int nodes = 1;
  std::vector<std::pair<const Storage*, std::int64_t>> leaves;
};

/// The pending work of one device.
struct Graph {
  /// Guards every Storage of the device. It is held while a result is computed, so that no other
  /// thread's write can come between reading the graph and the launch.
  std::recursive_mutex mutex;
  std::vector<std::weak_ptr<Storage>> pending;
  /// One int, which kernels set in place of R's warning. It is zero between them.
  std::shared_ptr<Buffer> alarm;
};

Graph& graph_of(const Device& device);

/// The memory behind arrays, or the expression that will fill it.
class Storage {
 public:
  Storage(const Device& device, std::int64_t bytes)
      : device_(device), graph_(graph_of(device)), bytes_(bytes) {}

  static std::shared_ptr<Storage> allocate(const Device& device, std::int64_t bytes);
  /// int64 elements that equal their own positions, and need no memory until they are written.
  static std::shared_ptr<Storage> counting(const Device& device, std::int64_t length);
  /// The result of `expression`, computed later unless that would be unsafe or wasteful.
  static Array defer(Expression expression, const Device& device);

  const Device& device() const { return device_; }
  Graph& graph() const { return graph_; }
  std::int64_t bytes() const { return bytes_; }

  // These four need the graph's lock.
  const Expression* pending() const { return pending_.get(); }
  bool is_counting() const { return !buffer_ && !pending_; }
  /// Whether it is pending and no other result has taken it as an operand.
  bool is_unconsumed() const { return pending_ && !spent_ && readers_.empty(); }
  /// Notes that a kernel computed this value without keeping it. Its next use will keep it.
  void mark_spent() { spent_ = true; }

  std::shared_ptr<Buffer> computed();
  std::shared_ptr<Buffer> ready_for_writing();
  /// From now on, outside code may write at any time.
  std::shared_ptr<Buffer> exposed();

 private:
  static void bound_tree(Expression& expression, std::int64_t memory_limit);

  const Device& device_;
  Graph& graph_;
  std::int64_t bytes_;
  std::shared_ptr<Buffer> buffer_;
  std::unique_ptr<Expression> pending_;
  std::vector<std::weak_ptr<Storage>> readers_;
  bool spent_ = false;
  bool exposed_ = false;
};

/// For each axis of a view of a pending result, the result's axis that it is, or -1 if its extent
/// is 1. Empty unless the view holds every element once, as fusion needs.
std::optional<Axes> axes_in_expression(const Array& view);

}  // namespace gpula
