#include "gil.hpp"

#include <atomic>
#include <chrono>
#include <thread>

namespace gpula::python {
namespace {

// Longer than a kernel's build. It is reached only if a sleeping thread holds what another needs.
constexpr auto kLongestWaitAtExit = std::chrono::seconds(20);

std::atomic<unsigned long> main_thread{0};
std::atomic<int> threads_in_core{0};
thread_local bool is_in_core = false;

void set_in_core(bool inside) {
  threads_in_core += static_cast<int>(inside) - static_cast<int>(is_in_core);
  is_in_core = inside;
}

void sleep_if_abandoned() {
  while (is_abandoned_thread()) std::this_thread::sleep_for(std::chrono::hours(1));
}

struct SleepIfAbandoned {
  ~SleepIfAbandoned() { sleep_if_abandoned(); }
};

// Inlined in a destructor, the compiler would go straight to std::terminate.
template <typename Work>
[[gnu::noinline]] auto run_or_sleep(Work work) {
  const SleepIfAbandoned guard;
  return work();
}

// exit() destroys the drivers' static objects, under any thread that is still using them.
void wait_for_threads_in_core() {
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitAtExit;
  while (threads_in_core > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

void watch_threads() {
  main_thread =
      py::module_::import("threading").attr("main_thread")().attr("ident").cast<unsigned long>();
#ifdef HAVE_FORK
  py::module_::import("os").attr("register_at_fork")(
      py::arg("after_in_child") = py::cpp_function([] {
        main_thread = PyThread_get_thread_ident();
        threads_in_core = 0;
      }));
#endif
  Py_AtExit(wait_for_threads_in_core);
}

bool is_main_thread() { return PyThread_get_thread_ident() == main_thread; }

bool is_abandoned_thread() { return Py_IsInitialized() == 0 && !is_main_thread(); }

ReleasedGil::ReleasedGil() {
  set_in_core(true);
  state_ = PyEval_SaveThread();
}

ReleasedGil::~ReleasedGil() {
  set_in_core(false);
  run_or_sleep([&] { PyEval_RestoreThread(state_); });
}

HeldGil::HeldGil() : was_in_core_(is_in_core) {
  set_in_core(false);
  // PyGILState_Ensure reads what the shutdown frees.
  sleep_if_abandoned();
  state_ = run_or_sleep(PyGILState_Ensure);
}

HeldGil::~HeldGil() {
  set_in_core(was_in_core_);
  PyGILState_Release(state_);
}

py::object call_python(py::handle function, const py::tuple& arguments) {
  PyObject* result =
      run_or_sleep([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (!result) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

}  // namespace gpula::python
