#include "lazy/one_offs.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

namespace gpula {

namespace {

constexpr std::size_t kFormsFusedAtOnce = 1024;
constexpr int kUsesToRecur = 8;
constexpr std::size_t kMostFormsCounted = 1 << 16;

using KnownForms = std::vector<std::pair<const Expression*, std::uint64_t>>;

// A hash of the operations and types in a tree. Shared operands would double its paths at each
// level, so theirs are kept in `known`.
std::uint64_t form_of(const Expression& expression, KnownForms& known) {
  for (const auto& [seen, form] : known) {
    if (seen == &expression) return form;
  }
  auto form =
      reinterpret_cast<std::uint64_t>(expression.operation) + static_cast<int>(expression.fold);
  for (const Operand& operand : expression.operands) {
    const auto* array = std::get_if<Array>(&operand);
    const Expression* below = array ? expression_of(*array->storage()) : nullptr;
    const std::uint64_t part = below   ? form_of(*below, known)
                               : array ? 1 + static_cast<int>(array->dtype())
                                       : 0;
    form = (form ^ (form >> 29) ^ part) * 0x9E3779B97F4A7C15;
  }
  known.emplace_back(&expression, form);
  return form;
}

bool is_worth_fusing(std::uint64_t form) {
  static std::mutex mutex;
  static auto& fused = *new std::unordered_set<std::uint64_t>;
  static auto& uses = *new std::unordered_map<std::uint64_t, int>;
  const std::lock_guard lock(mutex);
  if (fused.count(form) > 0) return true;
  if (fused.size() < kFormsFusedAtOnce) return fused.insert(form).second;
  if (uses.size() == kMostFormsCounted) uses.clear();
  int& count = uses[form];
  count = std::min(count + 1, kUsesToRecur);
  return count == kUsesToRecur;
}

// A reduction's own operand may be far too large to store.
void compute_operands(const Expression& expression) {
  std::vector<std::shared_ptr<Storage>> operands;
  const bool is_fold = expression.lines != nullptr;
  expression.for_each_input([&](const Array& input) { operands.push_back(input.storage()); });
  for (const std::shared_ptr<Storage>& operand : operands) {
    if (const Expression* below = expression_of(*operand)) {
      compute_operands(*below);
      if (!is_fold) operand->computed();
    }
  }
}

}  // namespace

bool unfuse_if_one_off(const Storage& result) {
  const Expression* expression = expression_of(result);
  // There are few forms of one or two operations.
  if (!expression || expression->size.nodes < 3 || !largest_pending_operand(*expression))
    return false;
  KnownForms known;
  known.reserve(expression->size.nodes);
  if (is_worth_fusing(form_of(*expression, known))) return false;
  try {
    compute_operands(*expression);
  } catch (const MemoryError&) {  // NOLINT(bugprone-empty-catch): what is left is fused after all
  }
  return true;
}

}  // namespace gpula
