#include "lazy/evaluation.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "lazy/one_offs.hpp"
#include "lazy/plan.hpp"

namespace gpula {

namespace {

using Storages = std::vector<std::shared_ptr<Storage>>;

// Looking for more would cost more than the launches that it saves.
constexpr std::size_t kMostSiblings = 8;
constexpr std::size_t kMostCompanions = 24;

Storages pending_among(const std::vector<std::weak_ptr<Storage>>& entries) {
  Storages found;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    std::shared_ptr<Storage> storage = entry->lock();
    if (storage && expression_of(*storage)) found.push_back(std::move(storage));
    if (found.size() == kMostCompanions) break;
  }
  std::reverse(found.begin(), found.end());
  return found;
}

// A pass over lines also does the other reductions that wait, and the work on their results.
void add_companions(Trace& trace, const Graph& graph, Storages& held) {
  for (std::shared_ptr<Storage>& other : pending_among(graph.brief)) {
    if (!expression_of(*other)->lines || trace.has_visited(*other)) continue;
    if (trace.try_fold(*other)) held.push_back(std::move(other));
  }
  for (std::size_t i = 0; i < trace.visits.size() && held.size() < kMostCompanions; ++i) {
    const Trace::Visit& visit = trace.visits[i];
    if (!visit.is_computed || visit.storage->consumers() == 0 || trace.pass.varies(visit.strides)) {
      continue;
    }
    for (std::shared_ptr<Storage>& reader : pending_among(visit.storage->readers())) {
      if (trace.has_visited(*reader)) continue;
      if (trace.try_reader(*reader, static_cast<int>(i))) held.push_back(std::move(reader));
    }
  }
}

bool has_room_for_both(const Storage& result, std::size_t siblings) {
  const Pool::Usage usage = context_of(result.device()).pool().usage();
  return result.bytes() * static_cast<std::int64_t>(siblings + 1) <
         (usage.limit - usage.in_use) / 2;
}

// Returns whether that took much memory.
bool run_pass_for(Storage& result, const Storages& siblings) {
  const Graph::Walk walk(result.graph());
  const bool may_fuse = !unfuse_if_one_off(result);
  while (result.pending()) {
    Trace trace(result.device(), {}, true);
    trace.add_result(result);
    if (trace.compute_blockers()) continue;
    std::vector<const Storage*> asked{&result};
    for (const std::shared_ptr<Storage>& sibling : siblings) {
      if (!may_fuse || !expression_of(*sibling) || !has_room_for_both(result, asked.size()))
        continue;
      const bool is_computed = trace.storable_visit(*sibling) >= 0;
      if (trace.pass.fits(static_cast<int>(asked.size()) + 1) &&
          (is_computed || trace.try_sibling(*sibling, static_cast<int>(asked.size()) + 1))) {
        asked.push_back(sibling.get());
      }
    }
    Storages companions;
    if (may_fuse && trace.pass.lines) add_companions(trace, result.graph(), companions);
    std::vector<const Storage*> held;
    for (const std::shared_ptr<Storage>& companion : companions) held.push_back(companion.get());
    Plan plan(trace, asked, held);
    plan.allocate();
    plan.run(Interruptible::yes);
    return plan.is_large();
  }
  return false;
}

// Later results go first where they use earlier ones, which their pass can then store as well.
void compute_all(Graph& graph, Storages results) {
  const std::lock_guard lock(graph.mutex);
  while (!results.empty()) {
    const auto next =
        results.begin() + static_cast<std::ptrdiff_t>(std::min(results.size(), kMostSiblings));
    const auto has_no_reader = [](const auto& each) { return each->consumers() == 0; };
    auto first = std::find_if(results.begin(), next, has_no_reader);
    if (first == next) first = next - 1;
    std::rotate(results.begin(), first, first + 1);
    Storage& result = *results.front();
    if (expression_of(result)) evaluate(result, {results.begin() + 1, next});
    result.computed();
    results.erase(
        std::remove_if(results.begin(), next, [](const auto& each) { return !each->pending(); }),
        next);
  }
}

void wait_for(Context& context) {
  context.wait();
  context.warnings().deliver();
}

}  // namespace

void evaluate(Storage& result, const Storages& siblings) {
  if (result.bytes() == 0) return result.fulfil(context_of(result.device()).pool().allocate(0));
  result.settle_before_allocating();
  Graph& graph = result.graph();
  try {
    if (run_pass_for(result, siblings) && graph.walkers == 0) graph.settle_brief();
  } catch (const MemoryError&) {
    throw;
  } catch (...) {
    // After Ctrl-C, the next small operation must not take up the long work again.
    const std::lock_guard lock(graph.mutex);
    graph.brief.clear();
    throw;
  }
}

void synchronize(const std::vector<Array>& arrays) {
  refuse_forked_child();
  for (Context* context : open_contexts()) {
    Storages results;
    for (const Array& array : arrays) {
      if (&array.device() == &context->device()) results.push_back(array.storage());
    }
    if (results.empty()) continue;
    compute_all(graph_of(context->device()), std::move(results));
    wait_for(*context);
  }
}

void synchronize() {
  for (Context* context : open_contexts()) {
    Graph& graph = graph_of(context->device());
    {
      const std::lock_guard lock(graph.mutex);
      Storages ends;
      for (const std::weak_ptr<Storage>& entry : graph.pending) {
        std::shared_ptr<Storage> storage = entry.lock();
        if (storage && storage->is_unconsumed()) ends.push_back(std::move(storage));
      }
      compute_all(graph, std::move(ends));
      graph.settle_brief();
    }
    wait_for(*context);
  }
}

}  // namespace gpula
