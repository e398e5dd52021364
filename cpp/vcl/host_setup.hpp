#pragma once

#include <optional>
#include <vector>

/// ViennaCL's set-up of preconditioners, which is sequential and runs on the host.
namespace gpula {

/// A square matrix in compressed rows, with ascending columns and every diagonal entry stored.
struct HostRows {
  std::vector<unsigned> starts;
  std::vector<unsigned> columns;
  std::vector<double> values;

  std::size_t size() const { return starts.size() - 1; }
};

/// L below the diagonal, without its ones, and U from the diagonal on.
HostRows viennacl_ilu0(const HostRows& a);
/// R, of A = R'R, from the diagonal on.
HostRows viennacl_ichol0(const HostRows& a);

struct HostFactors {
  /// Without its diagonal of ones.
  HostRows lower;
  HostRows upper;
};
/// The rows' norms should be near 1. Empty if a pivot is zero.
std::optional<HostFactors> viennacl_ilut(const HostRows& a);

/// The number of each row's aggregate: a set of neighbours that become one coarse unknown.
std::vector<unsigned> viennacl_aggregates(const HostRows& a);

}  // namespace gpula
