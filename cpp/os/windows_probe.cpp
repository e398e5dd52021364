#include <cstdlib>

#include "os/probe.hpp"
#include "os/windows.hpp"

namespace gpula::probe {

// Each library brings its own.
void open_cxx_runtime(const char* /*file*/) {}

void* open_library(const char* file) {
  const int size = MultiByteToWideChar(CP_UTF8, 0, file, -1, nullptr, 0);
  auto* name = static_cast<wchar_t*>(std::calloc(size, sizeof(wchar_t)));
  MultiByteToWideChar(CP_UTF8, 0, file, -1, name, size);
  void* library = LoadLibraryExW(name, nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  // Windows catches a crash in a library's start-up, and reports it as a failure to load.
  if (!library && GetLastError() == ERROR_NOACCESS) end(EXCEPTION_ACCESS_VIOLATION);
  std::free(name);
  return library;
}

void* symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

std::ptrdiff_t read_some(void* data, std::size_t bytes) {
  DWORD moved = 0;
  ReadFile(GetStdHandle(STD_INPUT_HANDLE), data, bytes, &moved, nullptr);
  return moved;
}

std::ptrdiff_t write_some(const void* data, std::size_t bytes) {
  DWORD moved = 0;
  WriteFile(GetStdHandle(STD_INPUT_HANDLE), data, bytes, &moved, nullptr);
  return moved;
}

// The parent's job object sees to that.
void end_with_parent() {}

void end(int status) {
  TerminateProcess(GetCurrentProcess(), status);
  std::abort();
}

}  // namespace gpula::probe

int wmain(int count, wchar_t** wide_arguments) {
  // A crash must not open a dialogue and wait.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* crash) -> LONG {
    gpula::probe::end(static_cast<int>(crash->ExceptionRecord->ExceptionCode));
  });
  auto** arguments = static_cast<char**>(std::calloc(count + 1, sizeof(char*)));
  for (int i = 0; i < count; ++i) {
    const int size = 3 * lstrlenW(wide_arguments[i]) + 1;
    arguments[i] = static_cast<char*>(std::calloc(size, 1));
    WideCharToMultiByte(CP_UTF8, 0, wide_arguments[i], -1, arguments[i], size, nullptr, nullptr);
  }
  gpula::probe::end(gpula::probe::run(count, arguments));
}
