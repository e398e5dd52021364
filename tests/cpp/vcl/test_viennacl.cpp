#include "gpula/elementwise.hpp"
#include "gpula/viennacl.hpp"
#include "gpula/views.hpp"
#include "helpers.hpp"

namespace gpula::testing {

TEST_CASE("ViennaCL reads and writes views in place") {
  const Array matrix = make({1, 2, 3, 4, 5, 6, 7, 8, 9}, {3, 3}, DType::float32);
  const Array out = full({4}, 0, DType::float32, current_device());
  const Array pending = elementwise("add", {out, 1});
  const Array corner = transpose(slice(slice(matrix, 0, 1, 2), 1, 0, 2, 2));
  const auto lock = lock_viennacl();
  auto result = as_viennacl_vector<float>(slice(out, 0, 1, 2, 2));
  result = viennacl::linalg::prod(as_viennacl_matrix<float>(corner),
                                  as_viennacl_vector<float>(slice(select(matrix, 0, 0), 0, 0, 2)));
  REQUIRE(values_of(out) == std::vector<double>{0, 18, 0, 24});
  REQUIRE(values_of(pending) == std::vector<double>{1, 1, 1, 1});
}

TEST_CASE("ViennaCL multiplies by a sparse matrix in place") {
  const auto a = SparseMatrix::from_dense(make({0, 2, 3, 0, 4, 5}, {3, 2}, DType::float32));
  const Array x = make({1, 10}, DType::float32);
  const Array y = full({3}, 0, DType::float32, current_device());
  const auto lock = lock_viennacl();
  auto result = as_viennacl_vector<float>(y);
  result = viennacl::linalg::prod(as_viennacl_sparse<float>(a), as_viennacl_vector<float>(x));
  REQUIRE(values_of(y) == std::vector<double>{20, 3, 54});
}

TEST_CASE("what ViennaCL cannot view is refused") {
  const Array vector = make({1, 2}, DType::float32);
  REQUIRE_THROWS_AS(as_viennacl_vector<double>(vector), TypeError);
  REQUIRE_THROWS_AS(as_viennacl_matrix<float>(vector), TypeError);
  REQUIRE_THROWS_AS(as_viennacl_vector<float>(flip(vector, 0)), ValueError);
}

}  // namespace gpula::testing
