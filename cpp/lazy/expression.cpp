#include "lazy/expression.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "lazy/bounds.hpp"
#include "lazy/evaluation.hpp"
#include "lazy/fusion.hpp"

namespace gpula {

namespace {

// These bound a kernel's length.
constexpr int kMostNodes = 32;
constexpr int kMostLeaves = 12;
constexpr std::size_t kMostBrief = 32;

struct Counting final : Deferred {
  void compute(const std::shared_ptr<Buffer>& out, const Storage& storage) const override {
    const Array sequence = iota(storage.bytes() / item_size(DType::int64), storage.device());
    if (sequence.size() > 0) Fusion(sequence).store(sequence.shape(), out, {1});
  }
  Inputs inputs() const override { return {}; }
};

// Counts a shared operand for each of its uses, and so looks at the operands alone.
TreeSize rough_size(const Expression& expression) {
  TreeSize size;
  expression.for_each_input([&](const Array& input) {
    const Storage& storage = *input.storage();
    if (const Expression* below = expression_of(storage)) {
      size.nodes += below->size.nodes;
      size.leaves += below->size.leaves;
      size.pinned += below->size.pinned;
      size.folds = std::max(size.folds, below->size.folds);
    } else if (!is_counting(storage)) {
      ++size.leaves;
      size.pinned += storage.bytes();
    }
  });
  if (expression.lines) ++size.folds;
  return size;
}

/// Counts each storage of a tree once.
class TreeCensus {
 public:
  TreeSize size;
  /// Whether other code has some of the tree's memory in hand, and may write without notice.
  bool reads_borrowed = false;

  explicit TreeCensus(const Expression& root) {
    seen_.reserve(16);
    size.folds = visit(root);
  }

 private:
  int visit(const Expression& expression) {
    int folds = 0;
    expression.for_each_input(
        [&](const Array& input) { folds = std::max(folds, visit(*input.storage())); });
    return folds + (expression.lines ? 1 : 0);
  }

  int visit(const Storage& storage) {
    for (const auto& [seen, folds] : seen_) {
      if (seen == &storage) return folds;
    }
    int folds = 0;
    if (const Expression* below = expression_of(storage)) {
      ++size.nodes;
      folds = visit(*below);
    } else if (!is_counting(storage)) {
      ++size.leaves;
      size.pinned += storage.bytes();
      reads_borrowed = reads_borrowed || storage.borrowers() > 0;
    }
    seen_.emplace_back(&storage, folds);
    return folds;
  }

  std::vector<std::pair<const Storage*, int>> seen_;
};

bool is_modest(const TreeSize& size, std::int64_t memory_limit) {
  return size.nodes <= kMostNodes && size.leaves <= kMostLeaves &&
         (size.leaves <= 3 || size.pinned <= memory_limit / 4);
}

// Whether the view holds all the elements of a pending result, however often.
bool is_whole(const Array& view, const Expression& expression) {
  std::int64_t count = 1;
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.stride(axis) != 0) count *= view.extent(axis);
  }
  return view.offset() == 0 && count == element_count(expression.shape());
}

// Computes operands until what is left makes one kernel of modest size.
void bound_tree(Expression& expression, std::int64_t memory_limit) {
  expression.for_each_input([&](const Array& input) {
    const Expression* below = expression_of(*input.storage());
    const bool is_table = expression.table && &input == &*expression.table;
    if (below && (is_table || !is_whole(input, *below))) input.storage()->computed();
  });
  expression.size = rough_size(expression);
  while (!is_modest(expression.size, memory_limit)) {
    expression.size = TreeCensus(expression).size;
    Storage* largest = largest_pending_operand(expression);
    if (!largest || is_modest(expression.size, memory_limit)) return;
    largest->computed();
  }
}

// The pending reductions are those that could share one pass with the newest.
void settle_other_folds(Graph& graph, const Storage& newest, bool all) {
  const Lines& lines = *expression_of(newest)->lines;
  int kept = 0;
  for (const std::weak_ptr<Storage>& entry : std::vector(graph.brief)) {
    const std::shared_ptr<Storage> result = entry.lock();
    const Expression* other = result ? expression_of(*result) : nullptr;
    if (!other || !other->lines) continue;
    if (all || !other->lines->can_share_a_pass_with(lines) || ++kept >= kMostFolds) {
      result->computed();
    }
  }
}

void keep_briefly(Graph& graph, const std::shared_ptr<Storage>& result) {
  const auto is_done = [](const std::weak_ptr<Storage>& entry) {
    const std::shared_ptr<Storage> alive = entry.lock();
    return !alive || !alive->pending();
  };
  graph.brief.erase(std::remove_if(graph.brief.begin(), graph.brief.end(), is_done),
                    graph.brief.end());
  graph.brief.push_back(result);
  if (graph.brief.size() > kMostBrief) graph.settle_brief();
}

bool host_awaits_warnings() { return !host().awaits_warnings || host().awaits_warnings(); }

}  // namespace

void Expression::fill(Storage& storage) const { evaluate(storage); }

Deferred::Inputs Expression::inputs() const {
  Inputs arrays;
  for_each_input([&](const Array& input) { arrays.places.at(arrays.count++) = &input; });
  return arrays;
}

const Expression* expression_of(const Storage& storage) {
  const Deferred* work = storage.pending();
  return work && typeid(*work) == typeid(Expression) ? static_cast<const Expression*>(work)
                                                     : nullptr;
}

Storage* largest_pending_operand(const Expression& expression) {
  Storage* largest = nullptr;
  expression.for_each_input([&](const Array& input) {
    const Expression* below = expression_of(*input.storage());
    if (below && (!largest || below->size.nodes > expression_of(*largest)->size.nodes)) {
      largest = input.storage().get();
    }
  });
  return largest;
}

bool waits_for_fold(const Expression& expression) {
  const int own = expression.lines ? 1 : 0;
  return expression.size.folds > own && TreeCensus(expression).size.folds > own;
}

bool is_counting(const Storage& storage) {
  const Deferred* work = storage.pending();
  return work && typeid(*work) == typeid(Counting);
}

std::optional<Axes> axes_in_expression(const Array& view) {
  const Expression* expression = expression_of(*view.storage());
  if (!expression || expression->lines || view.dtype() != expression->result_dtype ||
      view.offset() != 0 || view.size() != element_count(expression->shape())) {
    return std::nullopt;
  }
  Axes axes(view.rank(), -1);
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.extent(axis) == 1) continue;
    for (std::size_t source = 0; source < expression->shape().size(); ++source) {
      if (expression->shape()[source] == view.extent(axis) &&
          expression->strides()[source] == view.stride(axis)) {
        axes[axis] = static_cast<int>(source);
      }
    }
    if (axes[axis] < 0) return std::nullopt;
  }
  return axes;
}

Array iota(std::int64_t length, const Device& device) {
  require_valid_shape("a sequence", {length});
  const std::int64_t bytes = length * item_size(DType::int64);
  return {std::make_shared<Storage>(device, bytes, std::make_unique<Counting>()),
          DType::int64,
          {length},
          {1},
          0};
}

Array defer(Expression expression, const Device& device) {
  const std::int64_t bytes = element_count(expression.shape()) * item_size(expression.result_dtype);
  Context& context = context_of(device);
  // With flags of its own, an operation cannot be blamed for an earlier one's warning.
  std::optional<WarningFlags> own_flags;
  if (expression.warning) {
    expression.flags = host_awaits_warnings() ? &own_flags.emplace(context) : &context.warnings();
  }

  Graph& graph = graph_of(device);
  std::unique_lock lock(graph.mutex);
  bound_tree(expression, context.pool().limit());
  const auto pins_far_more = [&] { return expression.size.pinned > 128 * bytes + kLargeBytes; };
  bool at_once = own_flags || bytes == 0 || (expression.lines && expression.lines->length == 0);
  if (expression.lines || expression.table || bytes >= kLargeBytes || pins_far_more()) {
    const TreeCensus census(expression);
    expression.size = census.size;
    at_once = at_once ||
              (census.reads_borrowed && (expression.lines || expression.table || pins_far_more()));
  }
  // A wider form of its operands may well feed a reduction, and never be stored.
  constexpr std::int64_t kMostWidening = 16;
  if (bytes > kMostWidening * expression.size.pinned) {
    context.pool().require_possible(static_cast<double>(bytes));
  }
  const bool is_brief = expression.lines || pins_far_more();
  const DType dtype = expression.result_dtype;
  SharedLayout layout = expression.layout;
  const std::optional<Bounds> bounds = bounds_of(expression);
  Array result(Storage::defer(device, bytes, std::make_unique<Expression>(std::move(expression))),
               dtype, std::move(layout), 0);
  Storage& storage = *result.storage();
  if (bounds) storage.set_bounds(*bounds);
  if (at_once) storage.computed();
  if (const Expression* work = expression_of(storage); work && work->lines) {
    const int most_chained = has_whole_lines(device, *work->lines) ? kMostChainedFolds : 1;
    settle_other_folds(graph, storage, work->size.folds > most_chained);
  }
  if (is_brief && storage.pending()) keep_briefly(graph, result.storage());
  lock.unlock();
  if (own_flags) own_flags->deliver();
  return result;
}

}  // namespace gpula
