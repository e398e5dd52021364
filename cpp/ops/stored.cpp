#include "gpula/stored.hpp"

#include <algorithm>
#include <cstring>

#include "array/access.hpp"
#include "base/checksum.hpp"
#include "base/text.hpp"

// docs/storage.md gives the format.
namespace gpula {
namespace {

constexpr std::string_view kStoredMagic = "gpulaARR";
constexpr std::int64_t kStoredFormat = 1;
constexpr std::int64_t kWord = 8;

struct StoredHeader {
  std::array<char, 8> magic;
  std::int64_t format;
  std::array<char, 16> dtype;
  std::int64_t column_major;
  std::int64_t rank;
};

constexpr auto kHeaderBytes = static_cast<std::int64_t>(sizeof(StoredHeader));

[[noreturn]] void refuse_damaged(const char* fault) {
  throw ValueError(text("the stored array is damaged: ", fault, ". Restore the file from a copy."));
}

}  // namespace

std::int64_t stored_size(const Array& array) {
  return kHeaderBytes + array.rank() * kWord + array.bytes() + kWord;
}

void store(const Array& array, void* bytes) { store(array, bytes, array.nearest_order()); }

void store(const Array& array, void* bytes, Order order) {
  StoredHeader header{{}, kStoredFormat, {}, order == Order::column_major, array.rank()};
  kStoredMagic.copy(header.magic.data(), header.magic.size());
  std::string_view(name_of(array.dtype())).copy(header.dtype.data(), header.dtype.size());
  char* start = static_cast<char*>(bytes);
  std::memcpy(start, &header, sizeof header);
  char* extents = start + sizeof header;
  std::copy_n(reinterpret_cast<const char*>(array.shape().data()), array.rank() * kWord, extents);
  download(array, extents + array.rank() * kWord, order);
  const auto hashed = static_cast<std::size_t>(stored_size(array) - kWord);
  const std::uint64_t hash = fnv1a({start, hashed});
  std::memcpy(start + hashed, &hash, sizeof hash);
}

StoredArray open_stored(std::string_view bytes) {
  const auto size = static_cast<std::int64_t>(bytes.size());
  if (size < kHeaderBytes + kWord || bytes.substr(0, kWord) != kStoredMagic) {
    refuse_damaged("it does not start as one");
  }
  StoredHeader header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  std::uint64_t hash = 0;
  std::memcpy(&hash, &bytes[size - kWord], sizeof hash);
  if (hash != fnv1a(bytes.substr(0, size - kWord))) refuse_damaged("its checksum does not match");
  // Every format ends in this checksum, so only now can the number be believed.
  if (header.format > kStoredFormat) {
    throw ValueError(text("the array was stored in format ", header.format, ", and gpula ",
                          version(), " reads up to format ", kStoredFormat, ". Upgrade gpula."));
  }
  if (header.format < 1) refuse_damaged("its format's number is impossible");
  if (header.rank < 0 || header.rank > kMaxRank ||
      kHeaderBytes + (header.rank + 1) * kWord > size) {
    refuse_damaged("its rank is impossible");
  }
  header.dtype.back() = '\0';
  const std::int64_t data_start = kHeaderBytes + header.rank * kWord;
  StoredArray stored{dtype_named(header.dtype.data()), Shape(header.rank),
                     header.column_major ? Order::column_major : Order::row_major,
                     &bytes[data_start]};
  std::copy_n(&bytes[kHeaderBytes], header.rank * kWord,
              reinterpret_cast<char*>(stored.shape.data()));
  require_valid_shape("a stored array", stored.shape);
  if (element_count(stored.shape) * item_size(stored.dtype) != size - data_start - kWord) {
    refuse_damaged("its size does not match its shape");
  }
  return stored;
}

}  // namespace gpula
