#include "lazy/operations.hpp"

namespace gpula {

const std::vector<Operation>& special_table() {
  static const std::vector<Operation> table;
  return table;
}

}  // namespace gpula
