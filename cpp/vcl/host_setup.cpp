#include "vcl/host_setup.hpp"

#include <algorithm>
#include <cstdlib>

#include "vcl/silence.hpp"

// A second copy of ViennaCL, under another name and without OpenCL, cannot reach for a default
// context and needs no lock. R forbids `rand`, which only a coarsening that is not used here calls.
#define viennacl viennacl_on_host
#define cout gpula_silence()
#define cerr gpula_silence()
#define rand() 0
#include "viennacl/compressed_matrix.hpp"
#include "viennacl/linalg/detail/ilu/ilu0.hpp"
#include "viennacl/linalg/detail/ilu/ilut.hpp"
#include "viennacl/linalg/host_based/amg_operations.hpp"
#include "viennacl/linalg/ichol.hpp"
#undef rand
#undef cout
#undef cerr

namespace gpula {
namespace {

using Compressed = viennacl::compressed_matrix<double>;

template <typename T>
std::vector<T> contents(const viennacl::backend::mem_handle& memory, std::size_t count) {
  const T* first = viennacl::linalg::host_based::detail::extract_raw_pointer<T>(memory);
  return {first, first + count};
}

void fill(Compressed& matrix, const HostRows& a) {
  matrix.set(a.starts.data(), a.columns.data(), a.values.data(), a.size(), a.size(),
             a.values.size());
}

HostRows rows_of(const Compressed& matrix) {
  const auto starts = contents<unsigned>(matrix.handle1(), matrix.size1() + 1);
  return {starts, contents<unsigned>(matrix.handle2(), starts.back()),
          contents<double>(matrix.handle(), starts.back())};
}

template <typename Tag>
HostRows factored_in_place(const HostRows& a) {
  Compressed matrix;
  fill(matrix, a);
  viennacl::linalg::precondition(matrix, Tag());
  return rows_of(matrix);
}

}  // namespace

HostRows viennacl_ilu0(const HostRows& a) {
  return factored_in_place<viennacl::linalg::ilu0_tag>(a);
}

HostRows viennacl_ichol0(const HostRows& a) {
  return factored_in_place<viennacl::linalg::ichol0_tag>(a);
}

std::optional<HostFactors> viennacl_ilut(const HostRows& a) {
  Compressed matrix;
  fill(matrix, a);
  Compressed lower(a.size(), a.size(), 1);
  Compressed upper(a.size(), a.size(), 1);
  try {
    viennacl::linalg::precondition(matrix, lower, upper, viennacl::linalg::ilut_tag());
  } catch (const viennacl::zero_on_diagonal_exception&) {
    return std::nullopt;
  }
  return HostFactors{rows_of(lower), rows_of(upper)};
}

std::vector<unsigned> viennacl_aggregates(const HostRows& a) {
  Compressed matrix;
  fill(matrix, a);
  viennacl::linalg::detail::amg::amg_level_context level;
  level.resize(a.size(), a.values.size());
  level.point_types_.clear();
  level.coarse_id_.clear();
  viennacl::linalg::amg_tag settings;
  settings.set_coarsening_method(viennacl::linalg::AMG_COARSENING_METHOD_AGGREGATION);
  viennacl::linalg::host_based::amg::amg_coarse_ag(matrix, level, settings);
  return contents<unsigned>(level.coarse_id_.handle(), a.size());
}

}  // namespace gpula
