#pragma once

#include <cstdlib>

// POSIX's names, which the C++ tests use.
inline int setenv(const char* name, const char* value, int /*replace*/) {
  return _putenv_s(name, value);
}
inline int unsetenv(const char* name) { return _putenv_s(name, ""); }
