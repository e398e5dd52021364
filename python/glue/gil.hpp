#pragma once

/// Giving up and taking the GIL, safely while Python exits. Use these in place of pybind11's
/// guards.
///
/// At exit, Python before 3.14 ends a daemon thread that asks for the GIL by unwinding its stack,
/// which aborts the process in a C++ destructor. Such a thread is put to sleep for good instead.

#include <pybind11/pybind11.h>

namespace py = pybind11;

namespace gpula::python {

/// Call on import. It makes exit() wait for threads that are still inside a driver.
void watch_threads();
bool is_main_thread();
/// True on every thread but the main one, once Python has begun to shut down.
bool is_abandoned_thread();

/// Lives for the length of a call into the core.
class ReleasedGil {
 public:
  ReleasedGil();
  ~ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

 private:
  PyThreadState* state_;
};

/// Lives for the length of a call from the core into Python. The thread may hold the GIL already.
class HeldGil {
 public:
  HeldGil();
  ~HeldGil();
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;

 private:
  bool was_in_core_;
  PyGILState_STATE state_;
};

/// Python code may give up the GIL at any time, so it too is called through here.
py::object call_python(py::handle function, const py::tuple& arguments);

}  // namespace gpula::python
