#pragma once

// What lies behind an ALTREP vector: an array, perhaps a copy of it on the host, and the other
// handles that view its storage.

#include <list>

#include "binding.h"
#include "gpula/host_memory.hpp"
#include "gpula/stored.hpp"

namespace gpula::r {

/// An array's values as R's C code reads them (host_copies.cpp).
class HostCopy {
 public:
  /// Makes room among the other copies.
  explicit HostCopy(std::size_t bytes);
  HostCopy(const HostCopy&) = delete;
  HostCopy& operator=(const HostCopy&) = delete;
  ~HostCopy();

  void* data() const { return memory_.data(); }
  std::size_t bytes() const { return memory_.bytes(); }
  bool is_current() const { return is_current_; }
  /// Whether C code has had the address, which must then stay valid for the vector's life.
  bool is_lent() const { return is_lent_; }

  /// Call when the contents have been made equal to the array's.
  void mark_current();
  void outdate();
  void* lend(bool writable);
  /// Whether C code has written to it since it was last equal to the array.
  bool was_written();

  /// Collects garbage if copies have been piling up, and takes old ones out of RAM.
  static void tidy();

 private:
  static void keep_within_budget(std::size_t newest_kept);
  void mark_resident();
  void leave_residents();

  HostMemory memory_;
  std::optional<std::list<HostCopy*>::iterator> place_;
  std::optional<std::size_t> clean_hash_;
  std::int64_t checks_left_ = 0;
  bool is_current_ = false;
  bool is_lent_ = false;
  bool was_written_ = false;
};

class Handle : public std::enable_shared_from_this<Handle> {
 public:
  explicit Handle(const Array& array);
  /// For the bytes of a saved array, which need no device until they are computed with.
  explicit Handle(SEXP stored_bytes);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle();

  DType dtype() const { return dtype_; }
  std::int64_t size() const { return size_; }
  /// That of the array, which a vector's attribute `dim` overrides.
  const Shape& shape() const { return array_ ? array_->shape() : stored_->shape; }
  bool is_on_device() const { return array_.has_value(); }
  const Device& device() const { return array_ ? array_->device() : current_device(); }

  /// The array, with whatever C code has written to the host's copy.
  const Array& array();
  /// The sparse matrix whose values these are, once that is known.
  std::optional<SparseMatrix>& sparse() { return sparse_; }

  /// What the values mean, where an attribute would be seen: the method of a distance matrix.
  std::string& note() { return note_; }

  /// The host's copy if it can be used with no more ado, else null.
  HostCopy* ready_host_copy() const;
  HostCopy& host_copy();
  /// Whether the values are on the host alone, because C code changed them.
  bool was_written_on_host() { return host_ && host_->was_written(); }
  /// A handle with the same values, which is a window if this is.
  std::shared_ptr<Handle> duplicate(bool with_host_copy);
  /// Null if the array has been uploaded.
  SEXP stored_bytes() const { return stored_bytes_; }

  // Writing in place

  bool is_window() const { return is_window_; }
  /// The object to which the windows on this storage write; null if there are none.
  SEXP parent() const;
  void become_window(SEXP parent);
  /// Whether a write to the array would reach no other handle.
  bool is_sole_view();
  /// Replaces the array by one of the same values.
  void move_to(const Array& array);
  /// Gives a snapshot to each handle on this storage but the windows and `parent`.
  void detach_values(const Handle* parent);
  void outdate_host_copies(const Handle* except = nullptr);
  /// Stops counting the other handles on this storage, which must all be unreachable.
  void forget_others();

 private:
  struct Viewers;

  void join(std::shared_ptr<Viewers> viewers);
  void leave();
  std::vector<std::shared_ptr<Handle>> viewers() const;
  void upload_stored();
  void upload_host_writes();
  void upload_linked_writes();

  std::optional<Array> array_;
  Rcpp::RObject stored_bytes_;
  std::optional<StoredArray> stored_;
  DType dtype_;
  std::int64_t size_;
  std::shared_ptr<Viewers> viewers_;
  std::list<Handle*>::iterator place_;
  std::unique_ptr<HostCopy> host_;
  std::optional<SparseMatrix> sparse_;
  std::string note_;
  bool is_window_ = false;
  bool is_duplicate_ = false;
};

/// Refuses doubles that were saved, on a device that has none.
void require_saved_type(DType dtype, const Device& device);

// Vectors (vectors.cpp)

/// A vector with no attributes. It keeps `parent` alive.
SEXP new_vector(std::shared_ptr<Handle> handle, SEXP parent = R_NilValue);
/// Null for a vector whose values are in R's own memory.
Handle* find_handle(SEXP vector);
/// Likewise, but first parts the vector from the copies of it that have other attributes.
Handle* unshared_handle(SEXP vector);
/// Stops R from taking its wrapper off the result of the assignment that is under way.
void keep_wrapped(SEXP vector);

// Objects (objects.cpp)

/// Also takes the objects of format 1, which are no vectors.
Handle* handle_of(SEXP object);
/// Gives a vector from `new_vector` its extent and the class gpuArray.
SEXP bare_object(std::shared_ptr<Handle> handle, SEXP parent = R_NilValue);

}  // namespace gpula::r
