#include <pybind11/pybind11.h>
// After pybind11.
#include <gpula_viennacl.hpp>

namespace py = pybind11;
using gpula::as_viennacl_matrix;
using gpula::Loan;

namespace {

py::object product(const py::object& left, const py::object& right) {
  const Loan a = Loan::read(left, GPULA_FLOAT32, GPULA_ROW_MAJOR);
  const Loan b = Loan::read(right, GPULA_FLOAT32, GPULA_ROW_MAJOR);
  if (a->context != b->context) throw py::value_error("product: the devices differ");
  const auto first = as_viennacl_matrix<float>(a);
  const auto second = as_viennacl_matrix<float>(b);
  if (first.size2() != second.size1()) throw py::value_error("product: the shapes do not match");
  Loan c = Loan::zeros({a->shape[0], b->shape[1]}, &a);
  as_viennacl_matrix<float>(c) = viennacl::linalg::prod(first, second);
  return c.finish();
}

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

// Built once for each device.
cl_kernel squaring_kernel(const Loan& x) {
  static std::map<cl_context, cl_kernel> kernels;
  cl_kernel& kernel = kernels[x->context];
  if (kernel) return kernel;
  const char* source = R"(
    kernel void square(global float* x, long offset, long stride) {
      const long at = offset + (long)get_global_id(0) * stride;
      x[at] *= x[at];
    })";
  cl_int status = CL_SUCCESS;
  cl_program program =
      GPULA_CL(clCreateProgramWithSource)(x->context, 1, &source, nullptr, &status);
  check(status);
  check(GPULA_CL(clBuildProgram)(program, 1, &x->device, "", nullptr, nullptr));
  kernel = GPULA_CL(clCreateKernel)(program, "square", &status);
  check(status);
  return kernel;
}

void square_in_place(const py::object& vector) {
  const Loan x = Loan::in_place(vector, GPULA_FLOAT32);
  if (x->rank != 1) throw py::value_error("square_in_place takes a vector");
  if (x->size == 0) return;
  cl_kernel kernel = squaring_kernel(x);
  check(GPULA_CL(clSetKernelArg)(kernel, 0, sizeof(cl_mem), &x->buffer));
  check(GPULA_CL(clSetKernelArg)(kernel, 1, sizeof(cl_long), &x->offset));
  check(GPULA_CL(clSetKernelArg)(kernel, 2, sizeof(cl_long), &x->strides[0]));
  const size_t items = x->size;
  check(GPULA_CL(clEnqueueNDRangeKernel)(x->queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr,
                                         nullptr));
}

}  // namespace

PYBIND11_MODULE(gpula_example, module) {
  module.def("product", product, "a @ b by ViennaCL, in a new matrix of float32.");
  module.def("square_in_place", square_in_place, "Squares a float32 vector of any stride.");
}
