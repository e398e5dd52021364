#include <new>
#include <string_view>

#include "gpula/host_memory.hpp"
#include "os/windows.hpp"

namespace gpula {

HostMemory::HostMemory(std::size_t bytes) : bytes_(bytes) {
  data_ = is_paged() ? VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE) :
                     operator new(bytes);
  if (!data_) throw std::bad_alloc();
}

HostMemory::~HostMemory() {
  if (is_paged()) {
    VirtualFree(data_, 0, MEM_RELEASE);
  } else {
    operator delete(data_);
  }
}

std::size_t HostMemory::hash() const {
  return std::hash<std::string_view>()({static_cast<const char*>(data_), bytes_});
}

// The paging file serves. Unlocking pages that were never locked takes them from the working set.
void HostMemory::set_aside(const std::string& /*folder*/) {
  if (is_paged()) VirtualUnlock(data_, bytes_);
}

void HostMemory::discard() {
  if (!is_paged()) return;
  VirtualAlloc(data_, bytes_, MEM_RESET, PAGE_READWRITE);
  VirtualUnlock(data_, bytes_);
}

}  // namespace gpula
