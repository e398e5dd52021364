#pragma once

#include "ozaki/costs.hpp"
#include "ozaki/ozaki.hpp"
#include "ozaki/units.hpp"

namespace gpula::ozaki {

/// `multiply`, unchecked, on a given unit. It declines what would cost more than `costs.native()`.
std::optional<Report> multiply_on(const Unit& unit, const Costs& costs, const Job& job,
                                  Scope scope);

}  // namespace gpula::ozaki
