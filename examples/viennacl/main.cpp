// Hands gpula's arrays to ViennaCL, which computes in their memory.

#include <cmath>
#include <gpula/linalg.hpp>
#include <gpula/random.hpp>
#include <gpula/viennacl.hpp>
#include <gpula/views.hpp>
#include <iostream>

int main() try {
  const gpula::Device& device = gpula::current_device();
  gpula::Generator random(1);
  const gpula::Array a = random.uniform({300, 200}, gpula::DType::float32, device);
  const gpula::Array x = random.uniform({200}, gpula::DType::float32, device);
  const gpula::Array y = gpula::full({300}, 0, gpula::DType::float32, device);
  {
    const auto lock = gpula::lock_viennacl();
    auto result = gpula::as_viennacl_vector<float>(y);
    result = viennacl::linalg::prod(gpula::as_viennacl_matrix<float>(a),
                                    gpula::as_viennacl_vector<float>(x));
  }
  const double theirs = gpula::item(gpula::select(y, 0, -1)).real();
  const double ours = gpula::item(gpula::select(gpula::matmul(a, x), 0, -1)).real();
  std::cout << "On " << device.id << " the last element of A x is " << theirs << " by ViennaCL and "
            << ours << " by gpula.\n";
  return std::abs(theirs - ours) < 1e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
