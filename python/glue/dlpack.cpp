#include <memory>

#include "casters.hpp"

namespace gpula::python {
namespace {

// The records of DLPack 1.0.
struct Tensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device_number;
  std::int32_t rank;
  std::uint8_t type_code;
  std::uint8_t type_bits;
  std::uint16_t type_lanes;
  const std::int64_t* shape;
  const std::int64_t* strides;
  std::uint64_t byte_offset;
};

struct Unversioned {
  static constexpr const char* kName = "dltensor";
  Tensor tensor{};
  void* owner = nullptr;
  void (*deleter)(Unversioned*) = nullptr;
};

struct Versioned {
  static constexpr const char* kName = "dltensor_versioned";
  std::uint32_t major = 1;
  std::uint32_t minor = 0;
  void* owner = nullptr;
  void (*deleter)(Versioned*) = nullptr;
  std::uint64_t flags = 0;
  Tensor tensor{};
};

constexpr std::int32_t kOpenCL = 4;
constexpr std::uint64_t kIsCopied = 2;

std::uint8_t type_code(Kind kind) {
  constexpr std::array<std::uint8_t, 5> kCodesByKind{6, 0, 1, 2, 5};
  return kCodesByKind[static_cast<int>(kind)];
}

template <typename Record>
void delete_record(Record* record) {
  delete static_cast<Array*>(record->owner);
  delete record;
}

template <typename Record>
py::capsule capsule_of(const Array& array, int device_number) {
  void* buffer = nullptr;
  {
    // DLPack has no way to hand over an OpenCL queue, so ours is finished first.
    const ReleasedGil released;
    buffer = native_buffer(array);
    synchronize({array});
  }
  auto* owner = new Array(array);
  auto* record = new Record;
  const std::int64_t size = item_size(array.dtype());
  record->tensor = {buffer,
                    kOpenCL,
                    device_number,
                    array.rank(),
                    type_code(kind_of(array.dtype())),
                    static_cast<std::uint8_t>(8 * size),
                    1,
                    owner->shape().data(),
                    owner->strides().data(),
                    static_cast<std::uint64_t>(array.offset() * size)};
  record->owner = owner;
  record->deleter = &delete_record<Record>;
  return py::capsule(record, Record::kName, [](PyObject* capsule) {
    // A consumer renames the capsule when it takes the record over.
    if (!PyCapsule_IsValid(capsule, Record::kName)) return;
    delete_record(static_cast<Record*>(PyCapsule_GetPointer(capsule, Record::kName)));
  });
}

// A record names no context, so only our own buffers can be used in place.
template <typename Record>
std::optional<Array> array_in(const py::capsule& capsule) {
  if (!PyCapsule_IsValid(capsule.ptr(), Record::kName)) return std::nullopt;
  const auto* record = capsule.get_pointer<Record>();
  if (record->deleter != &delete_record<Record>) return std::nullopt;
  return *static_cast<const Array*>(record->owner);
}

}  // namespace

void bind_dlpack(py::module_& module) {
  module.def("to_capsule", [](const Array& array, int device_number, bool versioned) {
    return (versioned ? capsule_of<Versioned> : capsule_of<Unversioned>)(array, device_number);
  });
  module.def("mark_as_copied", [](const py::capsule& capsule) {
    // The unversioned record has no flags.
    if (PyCapsule_IsValid(capsule.ptr(), Versioned::kName)) {
      capsule.get_pointer<Versioned>()->flags |= kIsCopied;
    }
    return capsule;
  });
  module.def("from_capsule", [](const py::capsule& capsule) -> py::object {
    std::optional<Array> array = array_in<Versioned>(capsule);
    if (!array) array = array_in<Unversioned>(capsule);
    return array ? to_python(Writable{std::move(*array)}) : py::none();
  });
}

}  // namespace gpula::python
