#include "lazy/trace.hpp"

#include <algorithm>
#include <utility>

#include "array/access.hpp"
#include "lazy/kernel_text.hpp"

namespace gpula {

namespace {

// Steps are numbered in a byte. Past this, a trace stops, and is found not to fit.
constexpr std::size_t kStepsToGiveUp = 210;

bool is_same_step(const Step& a, const Step& b) {
  return a.inputs == b.inputs && a.kind == b.kind && a.operation == b.operation &&
         a.slot == b.slot && a.dialect == b.dialect && a.operand_dtype == b.operand_dtype &&
         a.result_dtype == b.result_dtype && a.fold == b.fold && a.skips_missing == b.skips_missing;
}

Step plain_step(Step::Kind kind, DType dtype, std::size_t slot = -1) {
  Step step;
  step.kind = kind;
  step.result_dtype = dtype;
  step.slot = static_cast<std::int8_t>(slot);
  return step;
}

std::int64_t size_of(const Storage& storage, DType dtype) {
  return storage.bytes() / item_size(dtype);
}

}  // namespace

int cost_of(const Application& application) {
  constexpr int kFunctionCost = 8;
  const Operation& operation = *application.operation;
  const Formula& formula = operation.formula(application.operand_dtype);
  const bool is_function = operation.typing == Typing::floating || formula.needs_helpers ||
                           operation.name == "pow" || operation.name == "look_up";
  return formula.cost + (is_function                            ? kFunctionCost
                         : operation.typing == Typing::quotient ? 3
                                                                : 1);
}

Trace::Trace(const Device& device, const Shape& shape, bool takes_folds)
    : takes_folds_(takes_folds) {
  pass.device = &device;
  for (const std::int64_t extent : shape) pass.extents[pass.rank++] = extent;
}

// Growing step by step would be a good part of a small operation's time.
void Trace::reserve_for(const Expression& expression) {
  const std::size_t nodes = expression.size.nodes;
  const std::size_t leaves = expression.size.leaves;
  visits.reserve(nodes + leaves);
  operands_.reserve(2 * nodes);
  pass.steps.reserve(2 * nodes + leaves);
  pass.leaves.reserve(leaves);
  pass.extras.reserve(nodes);
}

int Trace::add(const Array& view) { return add(view, {}); }

int Trace::add(const Array& view, const PassStrides& stored) {
  if (const Expression* expression = expression_of(*view.storage())) reserve_for(*expression);
  order_ = stored;
  PassStrides strides{};
  for (int axis = 0; axis < view.rank(); ++axis) {
    strides[axis] = view.extent(axis) == 1 ? 0 : view.stride(axis);
  }
  const int root = visit(*view.storage(), view.dtype(), view.offset(), strides, view.size());
  check(root);
  return root;
}

int Trace::add_result(Storage& storage) {
  const Expression& expression = *expression_of(storage);
  reserve_for(expression);
  for (std::size_t axis = 0; axis < expression.shape().size(); ++axis) {
    if (expression.shape()[axis] == 1) continue;
    order_[pass.rank] = expression.strides()[axis];
    pass.extents[pass.rank++] = expression.shape()[axis];
  }
  const int root = visit(storage, expression.result_dtype, 0, order_, 0);
  check(root);
  return root;
}

int Trace::add(const Scalar& scalar) {
  pass.extras.emplace_back(scalar);
  return append(plain_step(Step::Kind::scalar, scalar.dtype(), pass.extras.size() - 1));
}

// If the root's own work is too much for one pass, a part of that must go first.
void Trace::check(int root) {
  if (!blockers.empty() || !visits[root].is_computed) return;
  Storage& storage = *visits[root].storage;
  if (!suits_its_lines()) {
    const auto first = std::find_if(visits.begin(), visits.end(), [&](const Visit& each) {
      return each.is_computed && expression_of(*each.storage)->lines;
    });
    blockers.push_back(first->storage->shared_from_this());
  } else if (!pass.fits(1)) {
    Storage* part = largest_pending_operand(*expression_of(storage));
    if (part) blockers.push_back(part->shared_from_this());
  }
}

bool Trace::compute_blockers() {
  if (blockers.empty()) return false;
  // The leaves would count as borrowers of memory that a blocker could take over.
  pass.leaves.clear();
  for (const std::shared_ptr<Storage>& blocker : blockers) blocker->computed();
  return true;
}

void Trace::mark_fused() {
  for (const Visit& each : visits) {
    if (each.is_computed) each.storage->mark_fused();
  }
}

void Trace::note_what_varies() {
  if (!pass.lines) return;
  for (Step& step : pass.steps) {
    const bool is_leaf = step.kind == Step::Kind::load || step.kind == Step::Kind::position;
    step.varies = is_leaf && pass.varies(pass.leaves[step.slot].strides);
    for (int i = 0; i < step.arity && step.kind != Step::Kind::fold; ++i) {
      step.varies = step.varies || pass.steps[step.inputs[i]].varies;
    }
  }
}

bool Trace::suits_its_lines() {
  if (!pass.lines) return true;
  note_what_varies();
  int sweeps = pass.sweeps();
  // A result that only repeats its line's value still takes a sweep to store.
  for (const Visit& each : visits) {
    if (each.is_computed && pass.varies(each.strides)) {
      sweeps = std::max(sweeps, pass.steps[each.step].sweeps + 1);
    }
  }
  if (pass.varies(order_)) {
    for (const Step& step : pass.steps) sweeps = std::max(sweeps, std::min(step.sweeps + 1, 2));
  }
  const auto folds = std::count_if(pass.steps.begin(), pass.steps.end(),
                                   [](const Step& step) { return step.kind == Step::Kind::fold; });
  return folds <= kMostFolds && sweeps <= kMostChainedFolds + 1 &&
         (sweeps == 1 || has_whole_lines(*pass.device, *pass.lines));
}

int Trace::visit(const Array& operand, const AxisMap& axes, std::int64_t user_size) {
  PassStrides strides{};
  for (int axis = 0; axis < operand.rank(); ++axis) {
    if (axes[axis] >= 0) strides[axes[axis]] = operand.stride(axis);
  }
  return visit(*operand.storage(), operand.dtype(), operand.offset(), strides, user_size);
}

int Trace::visit(Storage& storage, DType dtype, std::int64_t offset, const PassStrides& strides,
                 std::int64_t user_size) {
  bool is_computed_already = false;
  for (std::size_t i = 0; i < visits.size(); ++i) {
    const Visit& seen = visits[i];
    if (seen.storage != &storage) continue;
    is_computed_already = is_computed_already || seen.is_computed;
    if (seen.step >= 0 && seen.dtype == dtype && seen.offset == offset && seen.strides == strides) {
      return static_cast<int>(i);
    }
  }
  Visit visit{&storage, dtype, offset, strides, 0, false};
  const Expression* expression = expression_of(storage);
  std::optional<AxisMap> axes;
  if (expression && dtype == expression->result_dtype && offset == 0 &&
      pass.steps.size() < kStepsToGiveUp) {
    axes = axes_of(*expression, strides);
  }
  if (axes &&
      (expression->lines ? place_fold(*expression->lines, *axes)
                         : size_of(storage, dtype) >= user_size || is_worth_repeating(storage))) {
    compute(visit, *expression, *axes);
  } else {
    read(visit);
  }
  for (int i = 0; i < visit.operand_count && !is_computed_already; ++i) {
    operands_.push_back(visits[visit.operands[i]].storage);
  }
  visits.push_back(visit);
  return static_cast<int>(visits.size()) - 1;
}

std::optional<Trace::AxisMap> Trace::axes_of(const Expression& expression,
                                             const PassStrides& strides) const {
  AxisMap axes;
  axes.fill(-1);
  auto unmatched = pass.rank - std::count(strides.begin(), strides.begin() + pass.rank, 0);
  for (std::size_t own = 0; own < expression.shape().size(); ++own) {
    if (expression.shape()[own] == 1) continue;
    for (int axis = 0; axis < pass.rank; ++axis) {
      if (pass.extents[axis] == expression.shape()[own] &&
          strides[axis] == expression.strides()[own]) {
        axes[own] = static_cast<std::int8_t>(axis);
      }
    }
    if (axes[own] < 0) return std::nullopt;
    --unmatched;
  }
  return unmatched == 0 ? std::optional(axes) : std::nullopt;
}

// Whether a broadcast result should be computed for each element that reads it. That saves a
// launch, which matters only to small work. What follows from a fold is computed once for a line.
bool Trace::is_worth_repeating(const Storage& storage) const {
  const Expression& expression = *expression_of(storage);
  if (takes_folds_ && waits_for_fold(expression)) return true;
  double elements = 1;
  for (int axis = 0; axis < pass.rank; ++axis) elements *= static_cast<double>(pass.extents[axis]);
  const double most = pass.device->type == DeviceType::cpu ? 1 << 14 : 1 << 22;
  const bool is_cheap = expression.size.nodes == 1 && cost_of(expression) <= kCheapCost;
  return (is_cheap || !storage.was_fused()) &&
         elements * expression.size.nodes * cost_of(expression) <= most;
}

// Finds the pass's axes for the reduced ones, or adds them.
bool Trace::place_fold(const Lines& lines, AxisMap& axes) {
  if (!takes_folds_) return false;
  Axes kept;
  for (const int axis : lines.kept) kept.push_back(axes[axis]);
  if (pass.lines) {
    if (!pass.lines->can_share_a_pass_with(lines) || kept != pass.kept) return false;
  } else {
    Axes others;
    for (int axis = 0; axis < pass.rank; ++axis) {
      if (pass.extents[axis] != 1 && std::count(kept.begin(), kept.end(), axis) == 0) {
        others.push_back(axis);
      }
    }
    std::sort(others.begin(), others.end(),
              [&](int a, int b) { return std::abs(order_[a]) < std::abs(order_[b]); });
    const Shape& wanted = lines.reduced_extents;
    if (others.empty() && pass.rank + wanted.size() <= kMaxRank) {
      for (const std::int64_t extent : wanted)
        pass.extents[others.emplace_back(pass.rank++)] = extent;
    }
    const auto has_extent = [&](int axis, std::int64_t n) { return pass.extents[axis] == n; };
    if (!std::equal(others.begin(), others.end(), wanted.begin(), wanted.end(), has_extent)) {
      return false;
    }
    pass.reduced = std::move(others);
    pass.kept = std::move(kept);
  }
  for (std::size_t i = 0; i < lines.reduced.size(); ++i) {
    axes[lines.reduced[i]] = static_cast<std::int8_t>(pass.reduced[i]);
  }
  return true;
}

void Trace::compute(Visit& visit, const Expression& expression, const AxisMap& axes) {
  if (expression.lines && !pass.lines) pass.lines = expression.lines;
  const bool is_row = expression.operation->typing != Typing::internal;
  const bool has_elements = !expression.lines || expression.lines->length > 0;
  Step step;
  static_cast<Application&>(step) = expression;
  for (const Operand& operand : expression.operands) {
    int input = 0;
    if (const auto* array = std::get_if<Array>(&operand); array && has_elements) {
      const int below = this->visit(*array, axes, array->size());
      visit.operands[visit.operand_count++] = below;
      input = visits[below].step;
    } else {
      input = add(array ? Scalar(0).to(array->dtype()) : std::get<Scalar>(operand));
    }
    if (is_row) input = converted(input, operand_dtype(expression, step.arity));
    step.inputs[step.arity++] = static_cast<std::uint8_t>(input);
  }
  visit.is_computed = true;
  if (expression.table) {
    Storage& table = *expression.table->storage();
    visit.operands[visit.operand_count++] = static_cast<int>(visits.size());
    visits.push_back({&table, expression.result_dtype, 0, {}, -1, false});
    if (table.pending()) blockers.push_back(expression.table->storage());
    step.kind = Step::Kind::look_up;
    step.slot = static_cast<std::int8_t>(pass.extras.size());
    pass.extras.emplace_back(
        std::shared_ptr<const Buffer>(table.pending() ? nullptr : table.computed()));
  } else if (expression.lines) {
    step.kind = Step::Kind::fold;
  } else if (is_row || expression.warning) {
    step.kind = is_row ? Step::Kind::apply : Step::Kind::warn;
    if (expression.warning) watch_for_warning(step, expression);
  } else {
    visit.step = converted(step.inputs[0], expression.result_dtype);
    return;
  }
  visit.step = append(step);
}

void Trace::read(Visit& visit) {
  Storage& storage = *visit.storage;
  const bool counts = is_counting(storage);
  const bool is_ready = !storage.pending();
  if (!is_ready && !counts) blockers.push_back(storage.shared_from_this());
  pass.leaves.push_back(
      {is_ready ? storage.computed() : nullptr, visit.dtype, visit.offset, visit.strides});
  visit.step = append(plain_step(counts ? Step::Kind::position : Step::Kind::load, visit.dtype,
                                 pass.leaves.size() - 1));
}

void Trace::watch_for_warning(Step& step, const Expression& expression) {
  const int number = add(Scalar(static_cast<int>(*expression.warning)).to(DType::int32));
  step.slot = pass.steps[number].slot;
  pass.extras.emplace_back(expression.flags);
  pass.warnings.push_back(expression.warning);
}

int Trace::converted(int step, DType dtype) {
  if (pass.dtype_of(step) == dtype) return step;
  Step conversion = plain_step(Step::Kind::convert, dtype);
  conversion.inputs[conversion.arity++] = static_cast<std::uint8_t>(step);
  return append(conversion);
}

// The same operation on the same values is one step.
int Trace::append(Step step) {
  for (int i = 0; i < step.arity; ++i) {
    step.sweeps = std::max(step.sweeps, pass.steps[step.inputs[i]].sweeps);
  }
  if (step.kind == Step::Kind::fold) ++step.sweeps;
  for (std::size_t i = 0; i < pass.steps.size() && step.arity > 0; ++i) {
    if (is_same_step(pass.steps[i], step)) return static_cast<int>(i);
  }
  pass.steps.push_back(step);
  return static_cast<int>(pass.steps.size()) - 1;
}

bool Trace::try_visit(Storage& storage, const PassStrides& strides, bool must_share) {
  const std::array sizes{visits.size(),      pass.steps.size(),    pass.leaves.size(),
                         pass.extras.size(), pass.warnings.size(), operands_.size()};
  const bool took_folds = std::exchange(takes_folds_, takes_folds_ && pass.lines);
  const int root = visit(storage, expression_of(storage)->result_dtype, 0, strides, 0);
  takes_folds_ = took_folds;
  const auto reads_earlier = [&](const Visit& each) {
    return std::any_of(each.operands.begin(), each.operands.begin() + each.operand_count,
                       [&](int operand) { return operand < static_cast<int>(sizes[0]); });
  };
  const auto first = visits.begin() + static_cast<std::ptrdiff_t>(sizes[0]);
  if (blockers.empty() && visits[root].is_computed && pass.fits(outputs_ + 1) &&
      suits_its_lines() && (!must_share || std::any_of(first, visits.end(), reads_earlier))) {
    return true;
  }
  blockers.clear();
  visits.erase(first, visits.end());
  pass.steps.resize(sizes[1]);
  pass.leaves.resize(sizes[2]);
  pass.extras.resize(sizes[3], Scalar(0));
  pass.warnings.resize(sizes[4]);
  operands_.resize(sizes[5]);
  return false;
}

bool Trace::try_fold(Storage& storage) {
  const Expression& fold = *expression_of(storage);
  if (!pass.lines || !pass.lines->can_share_a_pass_with(*fold.lines)) return false;
  PassStrides strides{};
  for (std::size_t i = 0; i < pass.kept.size(); ++i) {
    strides[pass.kept[i]] = fold.strides()[fold.lines->kept[i]];
  }
  return try_visit(storage, strides, false);
}

bool Trace::try_reader(Storage& storage, int visit) {
  const Expression& reader = *expression_of(storage);
  const Visit known = visits[visit];
  if (reader.lines ||
      size_of(storage, reader.result_dtype) != size_of(*known.storage, known.dtype)) {
    return false;
  }
  for (const Operand& operand : reader.operands) {
    const auto* view = std::get_if<Array>(&operand);
    if (!view || view->storage().get() != known.storage) continue;
    PassStrides strides{};
    for (int own = 0; own < view->rank(); ++own) {
      for (int axis = 0; axis < pass.rank && view->extent(own) != 1; ++axis) {
        if (view->stride(own) != 0 && known.strides[axis] == view->stride(own)) {
          strides[axis] = reader.strides()[own];
        }
      }
    }
    return try_visit(storage, strides, false);
  }
  return false;
}

bool Trace::try_sibling(Storage& storage, int outputs) {
  outputs_ = outputs;
  const Expression& sibling = *expression_of(storage);
  if (sibling.lines) return try_fold(storage);
  return try_visit(storage, order_, true);
}

int Trace::storable_visit(const Storage& storage) const {
  for (std::size_t i = 0; i < visits.size(); ++i) {
    const Visit& each = visits[i];
    if (each.storage != &storage || !each.is_computed) continue;
    // Each element must have one writer: of its own, or of its line.
    const bool varies = pass.varies(each.strides);
    bool is_distinct = true;
    for (int axis = 0; axis < pass.rank; ++axis) {
      const bool is_reduced = std::count(pass.reduced.begin(), pass.reduced.end(), axis) > 0;
      if (pass.extents[axis] != 1 && each.strides[axis] == 0 && (varies || !is_reduced)) {
        is_distinct = false;
      }
    }
    if (is_distinct) return static_cast<int>(i);
  }
  return -1;
}

int Trace::uses_of(const Storage& storage) const {
  return static_cast<int>(std::count(operands_.begin(), operands_.end(), &storage));
}

bool Trace::has_visited(const Storage& storage) const {
  return std::any_of(visits.begin(), visits.end(),
                     [&](const Visit& each) { return each.storage == &storage; });
}

}  // namespace gpula
