#include "gpula/loans.hpp"

#include <algorithm>
#include <array>

#include "../../inst/include/gpula.h"
#include "array/access.hpp"
#include "array/storage.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/elementwise.hpp"
#include "os/os.hpp"

namespace gpula::loans {
namespace {

constexpr const char* kInterface = "gpula's C interface";
// A guess at the borrower's work, which keeps a loop from running far ahead of the device.
constexpr double kLoanSeconds = 0.02;

// From GPULA_BOOL to GPULA_R_LOGICAL, whose numbers are fixed for good.
constexpr std::array kTypes{DType::boolean,    DType::int8,     DType::int16,   DType::int32,
                            DType::int64,      DType::uint8,    DType::uint16,  DType::uint32,
                            DType::uint64,     DType::float32,  DType::float64, DType::complex64,
                            DType::complex128, DType::r_logical};

bool is_in_r() { return host().language == Dialect::r; }

int number_of(DType dtype) {
  if (dtype == DType::r_integer) return GPULA_INT32;
  return GPULA_BOOL + (std::find(kTypes.begin(), kTypes.end(), dtype) - kTypes.begin());
}

DType type_numbered(int type) {
  if (type < GPULA_BOOL || type > GPULA_R_LOGICAL) {
    throw TypeError(text(kInterface, " has no type ", type, ". Name one such as GPULA_FLOAT32."));
  }
  const DType dtype =
      is_in_r() && type == GPULA_INT32 ? DType::r_integer : kTypes[type - GPULA_BOOL];
  if (!is_floating(dtype) && is_r_type(dtype) != is_in_r()) {
    throw TypeError(text(kInterface, ": ", in_host_language("R", "Python"),
                         " has no arrays of type ", name_of(dtype)));
  }
  return dtype;
}

std::optional<Order> order_numbered(int layout) {
  if (layout == GPULA_ANY_LAYOUT) return std::nullopt;
  if (layout == GPULA_ROW_MAJOR) return Order::row_major;
  if (layout == GPULA_COLUMN_MAJOR) return Order::column_major;
  throw ValueError(text(kInterface, " has no layout ", layout));
}

Order usual_order() { return is_in_r() ? Order::column_major : Order::row_major; }

bool is_dense(const Array& array, Order order) {
  return array.offset() == 0 && array.is_contiguous(order);
}

// A single row or column has both orders.
int layout_of(const Array& array, Order preferred) {
  for (const Order order : {preferred, Order::row_major, Order::column_major}) {
    if (!is_dense(array, order)) continue;
    return order == Order::row_major ? GPULA_ROW_MAJOR : GPULA_COLUMN_MAJOR;
  }
  return GPULA_ANY_LAYOUT;
}

/// While one lives, the array's values stay in one buffer. If the borrower may write, no work that
/// reads them is put off.
class Loan : public gpula_view {
 public:
  static const gpula_view* open(const Array& array, int access, std::optional<Order> order) {
    Context& home = context_of(array);
    home.share_queue();
    home.main_queue().admit(access == GPULA_READ ? 0 : kLoanSeconds, Interruptible::yes);
    std::unique_ptr<Loan> loan(new Loan(array, access, home, order.value_or(usual_order())));
    loan->memory_ = loan->writes() ? array.storage()->exposed() : readable(array);
    loan->buffer = loan->memory_->handle();
    return loan.release();
  }
  static const Loan& behind(const gpula_view& view) { return static_cast<const Loan&>(view); }

  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    if (writes()) array_.storage()->end_exposure();
    if (!memory_ || os::in_forked_child()) return;
    // The buffer's next user, and the process's exit, must wait for the borrower's work.
    memory_->note_use(home_.main_queue().record(writes() ? kLoanSeconds : 0), writes());
  }

  const Array& array() const { return array_; }
  bool is_new() const { return access_ == GPULA_COPY; }
  std::any& note() const { return note_; }

 private:
  Loan(Array array, int access, Context& home, Order preferred)
      : gpula_view{}, array_(std::move(array)), access_(access), home_(home) {
    context = home.handle();
    device = home.device_handle();
    queue = home.main_queue().handle();
    shape = array_.shape().data();
    strides = array_.strides().data();
    offset = array_.offset();
    size = array_.size();
    rank = array_.rank();
    type = number_of(array_.dtype());
    layout = layout_of(array_, preferred);
  }

  bool writes() const { return access_ != GPULA_READ; }

  Array array_;
  int access_;
  Context& home_;
  std::shared_ptr<const Buffer> memory_;
  mutable std::any note_;
};

void require_writable_in_place(const Array& array, DType dtype, std::optional<Order> order) {
  if (is_in_r()) {
    throw ValueError(text(kInterface,
                          " cannot write in place in R, where other variables may hold ",
                          "the same array. Borrow it with GPULA_COPY, and return the copy."));
  }
  require_distinct_elements("writing in place", array);
  if (dtype != array.dtype()) {
    throw TypeError(text("this function writes in place to an array of ", host_name_of(dtype),
                         ", not of ", host_name_of(array.dtype()), ". Convert the array."));
  }
  if (order && !is_dense(array, *order)) {
    throw ValueError(text("this function writes in place to a dense array in order '",
                          *order == Order::row_major ? 'C' : 'F',
                          "' that starts its buffer. Give it a copy in that order."));
  }
}

// Compilers that are built on LLVM replace the host's signal handlers.
cl_int CL_API_CALL build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                                 const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                                 void* data) {
  const os::SignalGuard signals;
  return cl().clBuildProgram(program, count, devices, options, notify, data);
}

}  // namespace

const gpula_view* borrow(const Array& array, int access, int type, int layout) {
  if (access < GPULA_READ || access > GPULA_IN_PLACE) {
    throw ValueError(text(kInterface, " has no access ", access));
  }
  const DType dtype = type == GPULA_SAME_TYPE ? array.dtype() : type_numbered(type);
  const std::optional<Order> order = order_numbered(layout);
  if (access == GPULA_IN_PLACE) require_writable_in_place(array, dtype, order);
  if (kind_of(array.dtype()) == Kind::complex && kind_of(dtype) != Kind::complex) {
    throw TypeError(text("this function takes ", host_name_of(dtype), " values, not ",
                         host_name_of(array.dtype()),
                         ". Give it the real parts, if those will do."));
  }
  Array lent = dtype == array.dtype() ? array : astype(array, dtype);
  const bool is_copy_due = access == GPULA_COPY && dtype == array.dtype();
  if (is_copy_due || (order && !is_dense(lent, *order))) {
    lent = copy(lent, order.value_or(lent.nearest_order()));
  }
  return Loan::open(lent, access, order);
}

const gpula_view* create(int rank, const std::int64_t* shape, int type, int layout,
                         const gpula_view* like) {
  const int least_rank = is_in_r() ? 1 : 0;
  if (rank < least_rank || rank > kMaxRank || (rank > 0 && !shape)) {
    throw ValueError(text(kInterface, ": a new array needs a shape of ", least_rank, " to ",
                          kMaxRank, " extents, and the rank given is ", rank));
  }
  const DType dtype = type_numbered(type == GPULA_SAME_TYPE && like ? like->type : type);
  const Order order = order_numbered(layout).value_or(usual_order());
  const Device& device = like ? Loan::behind(*like).array().device() : current_device();
  return Loan::open(full(Shape(shape, shape + rank), 0, dtype, device, order), GPULA_COPY, order);
}

Array finish(const gpula_view* view) {
  const std::unique_ptr<const Loan> loan(view ? &Loan::behind(*view) : nullptr);
  if (loan && loan->is_new()) return loan->array();
  throw ValueError(text(kInterface, " can finish only an array that was created or copied, and ",
                        "only once. Release any other."));
}

void release(const gpula_view* view) noexcept {
  if (view) delete &Loan::behind(*view);
}

std::any& note_of(const gpula_view& view) { return Loan::behind(view).note(); }

Function opencl_function(const char* name) noexcept {
  const std::string_view wanted = name ? name : "";
  if (wanted == "clBuildProgram") return reinterpret_cast<Function>(build_program);
#define GPULA_MATCH(function) \
  if (wanted == #function) return reinterpret_cast<Function>(cl().function);
  GPULA_OPENCL_FUNCTIONS(GPULA_MATCH)
#undef GPULA_MATCH
  return nullptr;
}

}  // namespace gpula::loans
