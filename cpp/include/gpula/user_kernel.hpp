#pragma once

#include "gpula/elementwise.hpp"

namespace gpula {

struct Grid;

/// A user's own OpenCL C kernel. It is built for a device when first run there.
class UserKernel {
 public:
  struct Parameter {
    std::string name;
    /// The element type, if it is one that gpula has.
    std::optional<DType> dtype;
    bool is_pointer = false;
    bool is_const = false;
    bool is_local = false;
  };

  /// `name` may be empty if `source` has one kernel.
  explicit UserKernel(std::string source, std::string name = "", std::string options = "");

  const std::string& name() const { return name_; }
  const std::vector<Parameter>& parameters() const { return parameters_; }

  /// Builds now. A failure is a DeviceError that holds the compiler's log.
  void build(const Device& device) const;

  /// Runs on the arrays' device. The kernel sees each array as contiguous in `order`, and its
  /// writes reach views too. Scalars are converted to their parameters' types. With an empty
  /// `local_size` the driver chooses.
  void run(const std::vector<Operand>& arguments, const Shape& global_size,
           const Shape& local_size = {}, Order order = Order::row_major) const;

 private:
  void check_argument(const Parameter& parameter, const Operand& argument) const;
  Grid grid_of(const Shape& global_size, const Shape& local_size) const;

  std::string source_;
  std::string name_;
  std::string options_;
  std::vector<Parameter> parameters_;
};

}  // namespace gpula
