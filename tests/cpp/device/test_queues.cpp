#include <thread>

#include "array/access.hpp"
#include "device/side_queue.hpp"
#include "gpula/user_kernel.hpp"
#include "helpers.hpp"

namespace gpula::testing {
namespace {

/// Keeps the queue busy for a good while, and then adds 1 to `x`.
void add_one_slowly(const Array& x) {
  static const UserKernel kernel(R"(kernel void add_one(global float* x, long turns) {
    uint state = 1;
    for (long i = 0; i < turns; ++i) state = state * state + 12345u + (state >> 7);
    x[0] += state == 0 && turns < 0 ? 2 : 1;
    x[1] = state & 1;
  })");
  kernel.run(
      {x, std::int64_t{current_device().id.rfind("pocl", 0) == 0 ? 200'000'000 : 20'000'000}}, {1});
}

bool has_happened(const Event& event) {
  cl_int state = CL_COMPLETE;
  cl().clGetEventInfo(event.handle(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                      nullptr);
  return state == CL_COMPLETE;
}

}  // namespace

TEST_CASE("small transfers pass work that does not concern them") {
  Context& context = context_of(current_device());
  const Array ready = make({1, 2, 3}, DType::float32);
  const Array slow = make({0, 0}, DType::float32);
  add_one_slowly(slow);
  const Event after_slow = context.main_queue().mark();
  const Array later = make({4, 5}, DType::float32);
  REQUIRE(values_of(ready) == std::vector<double>{1, 2, 3});
  // Once outside code has the queue, nothing is known of what it holds.
  REQUIRE(has_happened(after_slow) == context.is_queue_shared());
  REQUIRE(values_of(later) == std::vector<double>{4, 5});
  REQUIRE(values_of(slow)[0] == 1);
}

TEST_CASE("a thread that ends does not wait for the device") {
  const Array slow = make({0, 0}, DType::float32);
  std::optional<Event> after_slow;
  std::thread([&] {
    add_one_slowly(slow);
    after_slow = context_of(slow).main_queue().mark();
  }).join();
  REQUIRE(!has_happened(after_slow.value()));
  REQUIRE(values_of(slow)[0] == 1);
}

TEST_CASE("a large upload waits for the last use of the buffer that it reuses") {
  constexpr std::int64_t kCount = 1 << 18;
  std::optional<Array> first = make(std::vector<double>(kCount, 7), DType::float32);
  add_one_slowly(*first);
  const Array seen = elementwise("add", {*first, 0});
  readable(seen);
  first.reset();
  const Array second = make(std::vector<double>(kCount, 3), DType::float32);
  REQUIRE(values_of(seen).front() == 8);
  REQUIRE(values_of(second) == std::vector<double>(kCount, 3));
}

TEST_CASE("events order the second queue, and the pool keeps its buffers apart") {
  Context& context = context_of(current_device());
  const Array x = make({10, 0}, DType::float32);
  const Array out = make({0, 0}, DType::float32);
  add_one_slowly(x);
  SideQueue side(context);
  cl_mem scratch_handle = nullptr;
  side.run(context.main_queue().mark(), [&] {
    const Array scratch = copy(x);
    scratch_handle = readable(scratch)->handle();
    add_one_slowly(scratch);
    assign(out, scratch);
  });
  // Every buffer of that size which the pool has is taken.
  std::vector<Array> others;
  while (others.size() < 200) {
    others.push_back(full({2}, -1, DType::float32, current_device()));
    REQUIRE(readable(others.back())->handle() != scratch_handle);
  }
  side.join();
  REQUIRE(values_of(out)[0] == 12);
}

}  // namespace gpula::testing
