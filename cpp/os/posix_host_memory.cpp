#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <new>
#include <string_view>

#include "gpula/host_memory.hpp"

namespace gpula {
namespace {

constexpr int kReadAndWrite = PROT_READ | PROT_WRITE;

bool write_whole(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written <= 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

HostMemory::HostMemory(std::size_t bytes) : bytes_(bytes) {
  if (!is_paged()) {
    data_ = operator new(bytes);
    return;
  }
  data_ = mmap(nullptr, bytes, kReadAndWrite, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data_ == MAP_FAILED) throw std::bad_alloc();
}

HostMemory::~HostMemory() {
  if (is_paged()) {
    munmap(data_, bytes_);
  } else {
    operator delete(data_);
  }
}

std::size_t HostMemory::hash() const {
  return std::hash<std::string_view>()({static_cast<const char*>(data_), bytes_});
}

// The mapping is private, so that a forked child's writes stay its own.
void HostMemory::set_aside(const std::string& folder) {
  if (!is_paged()) return;
  const std::size_t now = hash();
  if (now == filed_hash_) return discard();
  std::string name = folder + "/gpula-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) return;
  unlink(name.c_str());
  if (write_whole(file, {static_cast<const char*>(data_), bytes_}) &&
      mmap(data_, bytes_, kReadAndWrite, MAP_PRIVATE | MAP_FIXED, file, 0) != MAP_FAILED) {
    filed_hash_ = now;
  }
  close(file);
}

void HostMemory::discard() {
  if (is_paged()) madvise(data_, bytes_, MADV_DONTNEED);
}

}  // namespace gpula
