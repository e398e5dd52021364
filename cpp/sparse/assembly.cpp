// Putting sparse matrices together.

#include <algorithm>
#include <set>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/creation.hpp"
#include "sparse/entries.hpp"

namespace gpula {
namespace {

// Each part starts below the one before it if `down`, and to its right if `across`.
SparseMatrix laid_out(std::string_view operation, const std::vector<SparseMatrix>& parts, bool down,
                      bool across) {
  if (parts.empty()) throw ValueError(text(operation, ": there are no matrices to join"));
  const SparseMatrix& first = parts.front();
  Shape shape{down ? 0 : first.extent(0), across ? 0 : first.extent(1)};
  std::int64_t entries = 0;
  for (const SparseMatrix& part : parts) {
    require_same_device(operation, first.values(), part.values());
    if ((!down && part.extent(0) != shape[0]) || (!across && part.extent(1) != shape[1])) {
      throw ValueError(text(operation, ": the number of ", down ? "columns" : "rows",
                            " of the matrices must match, but they are ", describe(first.shape()),
                            " and ", describe(part.shape())));
    }
    shape[0] += down ? part.extent(0) : 0;
    shape[1] += across ? part.extent(1) : 0;
    entries += part.entries();
  }
  require_indexable(shape, entries);

  std::vector<Array> places;
  std::vector<Array> values;
  std::vector<Array> starts{slice(first.starts(), 0, 0, 1)};
  std::int64_t left = 0;
  std::int64_t before = 0;
  for (const SparseMatrix& part : parts) {
    const Array columns = plus(part.columns(), left);
    places.push_back(down ? columns : plus(times(rows_of_entries(part), shape[1]), columns));
    values.push_back(part.values());
    if (down) starts.push_back(plus(all_but_first(part.starts()), before));
    left += across ? part.extent(1) : 0;
    before += part.entries();
  }
  const Entries all{concatenate(places, 0), concatenate(values, 0, host().language)};
  if (down) return {shape, concatenate(starts, 0), all.keys, all.values};
  return compressed(shape, merged(all, Dialect::numpy));
}

}  // namespace

SparseMatrix from_diagonals(const Shape& shape, const std::vector<Array>& diagonals,
                            const std::vector<std::int64_t>& offsets) {
  require_indexable(shape, 0);
  if (diagonals.empty() || diagonals.size() != offsets.size()) {
    throw ValueError(text("diags: there are ", diagonals.size(), " diagonals and ", offsets.size(),
                          " offsets. Give one of each, or more."));
  }
  std::vector<Array> keys;
  std::vector<Array> values;
  std::set<std::int64_t> seen;
  std::int64_t entries = 0;
  for (std::size_t at = 0; at < offsets.size(); ++at) {
    const std::int64_t above = offsets[at];
    const Array& given = diagonals[at];
    if (above < -shape[0] || above > shape[1] || !seen.insert(above).second) {
      throw ValueError(
          text("diags: the offset ", above, " is repeated, or lies outside ", describe(shape)));
    }
    const std::int64_t row = std::max<std::int64_t>(-above, 0);
    const std::int64_t length = std::min(shape[0] - row, shape[1] - row - above);
    if (given.rank() > 1 || (given.size() != 1 && given.size() != length)) {
      throw ValueError(text("diags: the diagonal at the offset ", above, " of ", describe(shape),
                            " has ", length, " elements, not ", describe(given.shape())));
    }
    require_indexable(shape, entries += length);
    keys.push_back(
        plus(times(iota(length, given.device()), shape[1] + 1), row * shape[1] + row + above));
    values.push_back(broadcast_to(given, {length}));
  }
  const Entries all = without_zeros({concatenate(keys, 0), concatenate(values, 0)});
  return compressed(shape, offsets.size() == 1 ? all : merged(all, Dialect::numpy));
}

SparseMatrix concatenate(const std::vector<SparseMatrix>& parts, int axis) {
  const bool down = checked_axis("concatenate", axis, 2) == 0;
  return laid_out(down ? in_host_language("rbind", "vstack") : in_host_language("cbind", "hstack"),
                  parts, down, !down);
}

SparseMatrix block_diagonal(const std::vector<SparseMatrix>& parts) {
  return laid_out(in_host_language("bdiag", "block_diag"), parts, true, true);
}

SparseMatrix kronecker(const SparseMatrix& a, const SparseMatrix& b, Dialect dialect) {
  require_same_device("kronecker", a.values(), b.values());
  const Shape shape{a.extent(0) * b.extent(0), a.extent(1) * b.extent(1)};
  const std::int64_t entries = a.entries() * b.entries();
  require_indexable(shape, entries);
  const Array corners = plus(times(rows_of_entries(a), b.extent(0) * shape[1]),
                             times(astype(a.columns(), DType::int64), b.extent(1)));
  const Array keys =
      plus(expand_axis(corners, 1), plus(times(rows_of_entries(b), shape[1]), b.columns()));
  const Array values = elementwise("multiply", {expand_axis(a.values(), 1), b.values()}, dialect);
  return compressed(shape, merged({reshape(keys, {entries}), reshape(values, {entries})}, dialect));
}

SparseMatrix reshape(const SparseMatrix& a, const Shape& shape, Order order) {
  require_indexable(shape, 0);
  if (shape[0] * shape[1] != a.extent(0) * a.extent(1)) {
    throw ValueError(
        text("cannot reshape a matrix of ", describe(a.shape()), " to ", describe(shape)));
  }
  if (order == Order::row_major) return compressed(shape, {keys_of_entries(a), a.values()});
  return reshape(a.transposed(), {shape[1], shape[0]}).transposed();
}

}  // namespace gpula
