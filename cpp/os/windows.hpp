#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

/// For the files that call Windows itself.
namespace gpula::os {

std::wstring wide(std::string_view utf8);
std::string narrow(std::wstring_view utf16);

struct CloseWindowsHandle {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using OwnedHandle = std::unique_ptr<void, CloseWindowsHandle>;

/// Null if no library or program holds the address.
HMODULE module_of(const void* address);

}  // namespace gpula::os
