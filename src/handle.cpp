#include "handle.h"

#include <cstring>
#include <unordered_map>

#include "gpula/views.hpp"

namespace gpula::r {

/// The handles on one storage.
struct Handle::Viewers {
  using Registry = std::unordered_map<const Storage*, std::weak_ptr<Viewers>>;

  static Registry& registry() {
    static auto& all = *new Registry;
    return all;
  }

  static std::shared_ptr<Viewers> of(const Array& array, bool afresh = false) {
    std::weak_ptr<Viewers>& entry = registry()[array.storage().get()];
    std::shared_ptr<Viewers> found = afresh ? nullptr : entry.lock();
    if (!found) entry = found = std::make_shared<Viewers>();
    return found;
  }

  std::list<Handle*> all;
  int windows = 0;
  /// Each window keeps it alive.
  SEXP parent = nullptr;
};

namespace {

// A host copy of up to this many bytes outlives a use on the device, since a loop may take turns.
constexpr std::size_t kLargestKept = std::size_t{16} << 20;

// In R's order and types.
void read_stored(const StoredArray& stored, std::int64_t length, void* values) {
  const DType wanted = plain_dtype(stored.dtype);
  const auto long_axes = std::count_if(stored.shape.begin(), stored.shape.end(),
                                       [](std::int64_t extent) { return extent > 1; });
  if (long_axes > 1 && stored.order != Order::column_major) {
    throw ValueError("the stored array was not saved by R: its rows come first");
  }
  if (wanted == stored.dtype)
    return void(std::memcpy(values, stored.data, length * item_size(wanted)));
  for (std::int64_t i = 0; i < length; ++i) {
    const Scalar value(stored.dtype,
                       static_cast<const char*>(stored.data) + i * item_size(stored.dtype));
    std::memcpy(static_cast<char*>(values) + i * item_size(wanted), value.to(wanted).data(),
                item_size(wanted));
  }
}

}  // namespace

void require_saved_type(DType dtype, const Device& device) {
  if (!needs_double(dtype) || device.has_double) return;
  throw TypeError("this stored array is " + std::string(name_in(Dialect::r, dtype)) + ", and " +
                  device.id +
                  " has no double precision. Convert it with gpuMatrix(), gpuVector() or "
                  "gpuSparseMatrix() and type = \"" +
                  (dtype == DType::float64 ? "float" : "fcomplex") +
                  "\", fetch it with [], or choose another device.");
}

Handle::Handle(const Array& array) : array_(array), dtype_(array.dtype()), size_(array.size()) {
  join(Viewers::of(array));
}

Handle::Handle(SEXP stored_bytes)
    : stored_bytes_(stored_bytes),
      stored_(open_stored({static_cast<const char*>(read_only_data(stored_bytes)),
                           static_cast<std::size_t>(XLENGTH(stored_bytes))})),
      dtype_(stored_->dtype),
      size_(length_of(stored_->shape)) {}

Handle::~Handle() { leave(); }

void Handle::join(std::shared_ptr<Viewers> viewers) {
  viewers_ = std::move(viewers);
  place_ = viewers_->all.insert(viewers_->all.end(), this);
}

void Handle::leave() {
  if (!viewers_) return;
  viewers_->all.erase(place_);
  if (std::exchange(is_window_, false)) --viewers_->windows;
  viewers_.reset();
  const auto entry = Viewers::registry().find(array_->storage().get());
  if (entry != Viewers::registry().end() && entry->second.expired()) {
    Viewers::registry().erase(entry);
  }
}

// Any allocation may collect garbage, and so destroy handles.
std::vector<std::shared_ptr<Handle>> Handle::viewers() const {
  std::vector<std::shared_ptr<Handle>> found;
  for (Handle* viewer : viewers_->all) found.push_back(viewer->shared_from_this());
  return found;
}

void Handle::move_to(const Array& array) {
  leave();
  array_ = array;
  join(Viewers::of(array));
  stored_.reset();
  stored_bytes_ = R_NilValue;
  sparse_.reset();
}

void Handle::forget_others() {
  leave();
  join(Viewers::of(*array_, true));
}

void Handle::upload_stored() {
  const Device& device = current_device();
  require_saved_type(dtype_, device);
  move_to(upload(stored_->data, stored_->shape, dtype_, stored_->order, device));
}

const Array& Handle::array() {
  if (!array_) upload_stored();
  if (parent()) upload_linked_writes();
  if (host_) upload_host_writes();
  if (host_ && !host_->is_lent() && host_->bytes() > kLargestKept) host_.reset();
  return *array_;
}

void Handle::upload_host_writes() {
  if (!was_written_on_host()) return;
  if (dtype_ == DType::r_logical) make_canonical(static_cast<int*>(host_->data()), size_);
  const Array values =
      upload(host_->data(), shape(), plain_dtype(dtype_), Order::column_major, device(), dtype_);
  const Rcpp::Shield<SEXP> linked(parent() ? parent() : R_NilValue);
  const Handle* owner = handle_of(linked);
  // C code duplicates a vector so as to leave the original alone.
  if (owner == this || (is_window_ && !is_duplicate_)) {
    detach_values(owner);
    assign(*array_, values);
    outdate_host_copies(this);
  } else {
    move_to(values);
  }
  host_->mark_current();
}

void Handle::upload_linked_writes() {
  for (const std::shared_ptr<Handle>& viewer : viewers()) {
    if (viewer.get() != this) viewer->upload_host_writes();
  }
}

HostCopy* Handle::ready_host_copy() const {
  return host_ && host_->is_current() && !parent() ? host_.get() : nullptr;
}

HostCopy& Handle::host_copy() {
  if (parent()) upload_linked_writes();
  if (host_ && host_->is_current()) return *host_;
  const DType wanted = plain_dtype(dtype_);
  if (array_) notice_download(size_ * item_size(wanted));
  // The download may run R code that uses this vector, so the copy is no member until it is whole.
  std::unique_ptr<HostCopy> filled = std::move(host_);
  if (!filled) filled = std::make_unique<HostCopy>(size_ * item_size(wanted));
  try {
    array_ ? download(Array(*array_), filled->data(), Order::column_major, wanted)
           : read_stored(*stored_, size_, filled->data());
  } catch (...) {
    host_ = std::move(filled);
    throw;
  }
  filled->mark_current();
  host_ = std::move(filled);
  return *host_;
}

std::shared_ptr<Handle> Handle::duplicate(bool with_host_copy) {
  auto twin =
      array_ ? std::make_shared<Handle>(*array_) : std::make_shared<Handle>(SEXP{stored_bytes_});
  twin->is_duplicate_ = true;
  if (is_window_) twin->become_window(parent());
  if (with_host_copy && ready_host_copy() && host_->is_lent()) {
    twin->host_ = std::make_unique<HostCopy>(host_->bytes());
    std::memcpy(twin->host_->data(), host_->data(), host_->bytes());
    twin->host_->mark_current();
  }
  return twin;
}

SEXP Handle::parent() const {
  return viewers_ && viewers_->windows > 0 ? viewers_->parent : nullptr;
}

void Handle::become_window(SEXP parent) {
  is_window_ = true;
  ++viewers_->windows;
  viewers_->parent = parent;
}

bool Handle::is_sole_view() {
  const Array& view = array();
  return viewers_->all.size() == 1 && !is_window_ && !sparse_ &&
         (view.is_contiguous(Order::column_major) || view.is_contiguous(Order::row_major));
}

void Handle::detach_values(const Handle* parent) {
  for (const std::shared_ptr<Handle>& viewer : viewers()) {
    if (!viewer->is_window_ && viewer.get() != parent) viewer->move_to(copy(*viewer->array_));
  }
}

void Handle::outdate_host_copies(const Handle* except) {
  for (Handle* viewer : viewers_->all) {
    if (viewer->host_ && viewer != except) viewer->host_->outdate();
  }
}

}  // namespace gpula::r
