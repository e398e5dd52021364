#include "factor/cooperation.hpp"

#include <map>
#include <mutex>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "discovery/disk_cache.hpp"
#include "discovery/stand_in.hpp"
#include "discovery/vendors.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "os/os.hpp"

namespace gpula {

namespace {

// A look takes a GPU about half a microsecond. A CPU is far quicker, and its threads take turns.
int usual_patience(const Device& device) { return device.profile.empty() ? 1 << 18 : 1 << 30; }

bool has_device_fence(const Device& device) {
  return device.compute_capability > 0 || device.id.find(":cpu:") != std::string::npos;
}

// These vendors' GPUs keep every resident group running (Sorensen and others, 2016).
bool is_known_to_wait(const Device& device) {
  const std::uint32_t vendor = device.vendor_id;
  return device.id.find(":gpu:") != std::string::npos &&
         platforms()[device.platform].name != kDirect3DLayer &&
         (vendor == kNvidiaVendor || vendor == kAmdVendor || vendor == kIntelVendor);
}

std::optional<int> requested_patience() {
  const auto setting = os::environment("GPULA_GROUP_WAITS");
  if (!setting) return std::nullopt;
  char* end = nullptr;
  const double looks = std::strtod(setting->c_str(), &end);
  if (*end == '\0' && looks >= 0 && looks <= 1 << 30) return static_cast<int>(looks);
  throw ValueError(text("GPULA_GROUP_WAITS is \"", *setting,
                        "\"; set it to a count from 0 to 1e9, or unset it"));
}

bool waits_correctly(const Device& device) {
  constexpr std::int64_t kSteps = 40;
  const Uncounted uncounted;
  const std::int64_t parts = groups_in_a_wave(device);
  const Array sums = send(std::vector<double>(parts), {parts}, DType::int32, device);
  const Array numbers = empty({2 * parts}, DType::int32, device);
  const StackProgram program(Program("factor/mailbox_check.cl"), empty({}, DType::float32, device));
  Cooperation trial(device, usual_patience(device));
  trial.run(program.kernel("add_messages"), {1, parts, kSteps, 1, 1}, Written{sums});
  if (has_device_fence(device)) {
    trial.run(program.kernel("add_writes"), {1, parts, kSteps, 1, 0}, Written{sums},
              Written{numbers});
  }
  const std::int64_t each = kSteps * (kSteps - 1) / 2 * (parts * (parts - 1) / 2);
  const auto expected = static_cast<double>(has_device_fence(device) ? 2 * each : each);
  return !trial.has_given_up() && fetch(sums) == std::vector<double>(parts, expected);
}

// A busy card can fail the check, so only a pass is remembered.
bool passes_check(const Device& device) {
  const std::string key = text("groups may wait ", groups_in_a_wave(device), ' ', device.profile);
  if (recall(device, key)) return true;
  try {
    if (!waits_correctly(device) && !is_stand_in(device)) return false;
  } catch (const DeviceError&) {
    return false;
  }
  remember(device, key, "");
  return true;
}

std::mutex patience_mutex;
std::map<const Device*, int> known_patience;

int patience_on(const Device& device) {
  {
    const std::lock_guard lock(patience_mutex);
    if (const auto known = known_patience.find(&device); known != known_patience.end()) {
      return known->second;
    }
  }
  int patience =
      requested_patience().value_or(is_known_to_wait(device) ? usual_patience(device) : 0);
  if (patience > 0 && !passes_check(device)) patience = 0;
  const std::lock_guard lock(patience_mutex);
  return known_patience.emplace(&device, patience).first->second;
}

}  // namespace

bool Cooperation::may_wait(const Shares& shares) {
  if (shares.parts > groups_in_a_wave(device_)) return false;
  if (shares.words == 0 && !has_device_fence(device_)) return false;
  if (!patience_) patience_ = patience_on(device_);
  return *patience_ > 0;
}

std::vector<Cooperation::Launch> Cooperation::plan(const Shares& shares) {
  const bool is_shared = shares.parts > 1;
  const bool waits = is_shared && may_wait(shares);
  const std::int64_t words = std::max<std::int64_t>(shares.words, 1);
  const std::int64_t room = 1 + shares.matrices * 2 * shares.parts * words;
  if (is_shared && (!mail_ || mail_->size() < room)) {
    gave_up_earlier_ = has_given_up();
    mail_ = full({room}, 0, DType::uint64, device_);
  }
  has_waited_ = has_waited_ || waits;

  // Groups that wait must all be running, and no launch may last long.
  constexpr std::int64_t kMostOperations = std::int64_t{1} << 25;
  const std::int64_t matrices = waits ? groups_in_a_wave(device_) / shares.parts : shares.matrices;
  const std::int64_t steps =
      is_shared && !waits ? 1 : std::max<std::int64_t>(1, kMostOperations / shares.operations);
  std::vector<Launch> launches;
  for (std::int64_t matrix = 0; matrix < shares.matrices; matrix += matrices) {
    for (std::int64_t step = 0; step < shares.steps; step += steps) {
      const std::int64_t end = std::min(step + steps, shares.steps);
      launches.push_back({{std::min(matrices, shares.matrices - matrix) * shares.parts,
                           (end - step) * shares.operations},
                          {matrix, to_int(shares.parts), to_int(words), to_int(step), to_int(end),
                           next_tag_, waits ? *patience_ : 1}});
    }
  }
  next_tag_ += to_int(shares.steps);
  return launches;
}

bool Cooperation::has_given_up() const {
  if (!has_waited_ || gave_up_earlier_) return gave_up_earlier_;
  const Uncounted uncounted;
  return item(select(*mail_, 0, 0)).integer() != 0;
}

void end_waiting_on(const Device& device) {
  {
    const std::lock_guard lock(patience_mutex);
    known_patience[&device] = 0;
  }
  warn_once(text("work-groups on ", device.id,
                 " waited too long for each other, as when the card is "
                 "shared. The work was redone, and factorisations now take a slower way."));
}

}  // namespace gpula
