#pragma once

#include <functional>

#include "array/access.hpp"
#include "base/messages.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"

/// What factorisations are built from. A stack is a real array with the axes (matrix, row, column).
namespace gpula {

// From the user's arrays to stacks, and back

/// The type that `array` is factored in.
DType working_dtype(std::string_view operation, const Array& array);
/// The axes before the last two. Refuses an array that has fewer.
Shape leading_shape(std::string_view operation, const Array& array);
Array to_stack(std::string_view operation, const Array& array);
/// Replaces the first axis by `leading`.
Array from_stack(const Array& stack, Shape leading);

/// A X = B as two stacks of one type and length.
struct System {
  Array a;
  Array b;
  Shape leading;
  bool b_is_vector;

  static System of(std::string_view operation, const Array& a, const Array& b);
  /// `x` in the shape that the user expects.
  Array result(const Array& x) const;
};

void require_square(std::string_view operation, const Array& matrices);
void require_one_matrix(std::string_view operation, const Array& array);
bool is_all_finite(const Array& array);
/// Throws a `LinAlgError` that starts with `complaint`.
void require_finite(std::string_view complaint, const Array& array);

// Views and copies

inline Array turned(const Array& matrices) { return swap_axes(matrices, -1, -2); }
Array block(const Array& stack, std::int64_t row, std::int64_t rows, std::int64_t column,
            std::int64_t columns);
/// As many matrices as `like` has, of its type, with contiguous columns.
Array new_stack(const Array& like, std::int64_t rows, std::int64_t columns);
Array zero_stack(const Array& like, std::int64_t rows, std::int64_t columns);
Array identity_stack(const Array& like, std::int64_t rows, std::int64_t columns);
Array working_copy(Array stack);

/// The largest power of two at or below the largest magnitude along `axes`, which are kept.
/// Dividing by it is exact. It is infinite where the data is not finite.
Array binary_scale(const Array& array, const Axes& axes);
double machine_epsilon(DType dtype);

/// In row-major order.
template <typename Value = double>
std::vector<Value> fetch(const Array& array, DType dtype = DType::float64) {
  std::vector<Value> values(array.size());
  download(array, values.data(), Order::row_major, dtype);
  return values;
}
/// Row-major `values` with the type and device of `like`.
Array send(const std::vector<double>& values, const Shape& shape, const Array& like);
Array send(const std::vector<std::int64_t>& values, const Shape& shape, const Array& like);

// Steps at the speed of products

/// C = alpha A B + beta C. A symmetric update of rank k, with B = A', computes one triangle.
void multiply_add(const Array& c, const Array& a, const Array& b, double alpha, double beta,
                  bool symmetric = false);

enum class Diagonal : std::uint8_t { given, unit, halved };
/// Each overwrites B with the solution of T X = B.
void solve_lower(const Array& t, const Array& b, Diagonal diagonal = Diagonal::given);
void solve_upper(const Array& t, const Array& b, Diagonal diagonal = Diagonal::given);

/// Overwrites C with Q C or Q' C, for reflectors as `Qr` has them.
void apply_reflectors(const Array& reflectors, const Array& c, bool transposed);

/// Runs a factorisation over the first `width` columns of `a`, from left to right. `factor(first,
/// count)` handles a panel of at most `panel` columns. `update(first, count, end)` applies factored
/// columns to those after them, up to `end`; the calls nest so that most work is in wide products.
void factor_by_panels(const char* task, const Array& a, std::int64_t width, std::int64_t panel,
                      const std::function<void(std::int64_t, std::int64_t)>& factor,
                      const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& update);

// Kernels: see kernels/factor/stacks.cl

/// The side of a triangle that one group solves, and the right-hand sides that it takes.
inline constexpr std::int64_t kSide = 32;
/// The columns that one group reflects in one launch.
inline constexpr std::int64_t kLeaf = 4;
/// The depth of the products that do most of a factorisation's work.
inline constexpr std::int64_t kBlock = 512;

/// Items to a group that runs along whole columns of `stack`.
std::int64_t column_group(const Array& stack);
/// How many columns a leaf updates itself, with a group for each: enough to fill the device.
std::int64_t panel_width(const Array& stack);

/// Marks an argument that the kernel writes.
struct Written {
  const Array& array;
};

class StackProgram {
 public:
  StackProgram(std::string_view file, const Array& like, std::int64_t group = 256);

  StackProgram& define(std::string_view name, std::int64_t value);
  std::int64_t group() const { return group_; }

  /// A stack becomes `STACK(name)`, any other array a pointer, and a `Scalar` a T.
  template <typename... Values>
  void run(std::string_view kernel, std::int64_t groups, const Values&... values) const {
    Arguments arguments;
    (add(arguments, values), ...);
    launch(context_, program_, kernel, Grid::of(groups, group_), arguments);
  }

 private:
  static void add(Arguments& arguments, const Array& array, bool written = false);
  static void add(Arguments& arguments, Written out) { add(arguments, out.array, true); }
  static void add(Arguments& arguments, int value) { arguments.add(value); }
  static void add(Arguments& arguments, std::int64_t value) { arguments.add(value); }
  void add(Arguments& arguments, const Scalar& value) const;

  Context& context_;
  Program program_;
  DType dtype_;
  std::int64_t group_;
};

/// Kernels count rows and columns in ints; `to_stack` has refused more.
inline int narrow(std::int64_t count) { return static_cast<int>(count); }

}  // namespace gpula
