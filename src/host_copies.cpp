// R promises C code that a vector's address lasts as long as the vector, and does not say when the
// code has done with it. So a copy that was lent is never freed early: it is set aside in a file.

#include <algorithm>

#include "handle.h"

namespace gpula::r {
namespace {

constexpr std::size_t kResidentBudget = std::size_t{128} << 20;
// C code may keep the address and write later, so a copy is compared again and again: a tiny one
// for ever, and another until this much has been read in vain.
constexpr std::size_t kWatchBudget = std::size_t{64} << 20;
constexpr std::size_t kAlwaysWatched = 4096;

struct Residents {
  /// The large copies in RAM, the newest last.
  std::list<HostCopy*> large;
  std::size_t large_bytes = 0;
  /// Of all sizes. R's collector does not see these.
  std::size_t bytes_since_collection = 0;
};

Residents& residents() {
  static auto& all = *new Residents;
  return all;
}

std::int64_t checks_for(std::size_t bytes) {
  return bytes <= kAlwaysWatched ? INT64_MAX : static_cast<std::int64_t>(kWatchBudget / bytes) + 1;
}

}  // namespace

HostCopy::HostCopy(std::size_t bytes) : memory_(bytes) {
  residents().bytes_since_collection += bytes;
  // In a loop, the last one is likely to be garbage, which cannot be collected here.
  keep_within_budget(1);
}

HostCopy::~HostCopy() {
  leave_residents();
  std::size_t& recent = residents().bytes_since_collection;
  recent -= std::min(recent, bytes());
}

void HostCopy::mark_current() {
  is_current_ = true;
  checks_left_ = was_written_ ? checks_for(bytes()) : 0;
  clean_hash_ = was_written_ ? std::optional(memory_.hash()) : std::nullopt;
  was_written_ = false;
  mark_resident();
}

void HostCopy::outdate() {
  is_current_ = was_written_ = false;
  checks_left_ = 0;
  if (is_lent_) return;
  leave_residents();
  memory_.discard();
}

void* HostCopy::lend(bool writable) {
  is_lent_ = true;
  if (!place_) mark_resident();
  if (writable && !clean_hash_) {
    clean_hash_ = memory_.hash();
    checks_left_ = checks_for(bytes());
  }
  if (writable && checks_left_ == 0) checks_left_ = 1;
  return data();
}

bool HostCopy::was_written() {
  if (!was_written_ && checks_left_ > 0) {
    --checks_left_;
    was_written_ = memory_.hash() != clean_hash_;
    if (!place_) mark_resident();
  }
  return was_written_;
}

void HostCopy::mark_resident() {
  if (!memory_.is_paged()) return;
  leave_residents();
  place_ = residents().large.insert(residents().large.end(), this);
  residents().large_bytes += bytes();
  keep_within_budget(2);
}

void HostCopy::leave_residents() {
  if (!place_) return;
  residents().large.erase(*place_);
  residents().large_bytes -= bytes();
  place_.reset();
}

void HostCopy::keep_within_budget(std::size_t newest_kept) {
  while (residents().large_bytes > kResidentBudget && residents().large.size() > newest_kept) {
    HostCopy& oldest = *residents().large.front();
    oldest.leave_residents();
    if (oldest.is_lent_) {
      oldest.memory_.set_aside(temporary_folder());
    } else {
      oldest.outdate();
    }
  }
}

void HostCopy::tidy() {
  std::size_t& recent = residents().bytes_since_collection;
  if (recent <= kResidentBudget) return;
  const std::size_t before = std::exchange(recent, 0);
  const std::size_t large_before = residents().large_bytes;
  package_function("collect_garbage")(false);
  if (large_before - residents().large_bytes < before / 2)
    package_function("collect_garbage")(true);
  keep_within_budget(1);
}

}  // namespace gpula::r
