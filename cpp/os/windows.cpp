#include "os/windows.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <filesystem>
#include <fstream>

#include "base/text.hpp"
#include "os/c_locale.hpp"
#include "os/installation.hpp"
#include "os/os.hpp"

namespace gpula::os {
namespace {

// The longest path or variable, in characters.
constexpr DWORD kLongestText = 32768;

// Plugins and programs load on the main thread, as a rule.
const DWORD loading_thread = GetCurrentThreadId();

std::string module_file(HMODULE module) {
  std::wstring name(kLongestText, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), kLongestText));
  return real_path(narrow(name));
}

std::string describe_error(DWORD code) {
  std::array<wchar_t, 512> words{};
  FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0,
                 words.data(), words.size(), nullptr);
  return text("error ", code, ", ", trimmed(narrow(words.data())));
}

bool is_bare_name(const std::string& name) { return name.find_first_of("/\\") == name.npos; }

struct EarlierLocale {
  int mode;
  std::string numbers;
};

}  // namespace

// Text

std::wstring wide(std::string_view utf8) {
  const int size = static_cast<int>(utf8.size());
  std::wstring result(size, L'\0');
  result.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, result.data(), size));
  return result;
}

std::string narrow(std::wstring_view utf16) {
  const int size = static_cast<int>(utf16.size());
  std::string result(3 * utf16.size(), '\0');
  result.resize(WideCharToMultiByte(CP_UTF8, 0, utf16.data(), size, result.data(), 3 * size,
                                    nullptr, nullptr));
  return result;
}

std::optional<std::string> exact_environment(const char* name) {
  const std::wstring key = wide(name);
  std::wstring value(GetEnvironmentVariableW(key.c_str(), nullptr, 0), L'\0');
  if (value.empty()) return std::nullopt;
  value.resize(GetEnvironmentVariableW(key.c_str(), value.data(), value.size()));
  return narrow(value);
}

std::string host_name() {
  std::array<wchar_t, MAX_COMPUTERNAME_LENGTH + 1> name{};
  DWORD size = name.size();
  GetComputerNameW(name.data(), &size);
  return narrow(name.data());
}

CLocale::CLocale() {
  const int mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
  earlier_ = new EarlierLocale{mode, std::setlocale(LC_NUMERIC, nullptr)};
  std::setlocale(LC_NUMERIC, "C");
}

CLocale::~CLocale() {
  const std::unique_ptr<EarlierLocale> earlier(static_cast<EarlierLocale*>(earlier_));
  std::setlocale(LC_NUMERIC, earlier->numbers.c_str());
  if (earlier->mode > 0) _configthreadlocale(earlier->mode);
}

// Files

const char* const kRCacheSubfolder = "/R/cache";

std::string usual_cache_directory() { return environment("LOCALAPPDATA").value_or(""); }

std::string file_stamp(const std::string& path) {
  WIN32_FILE_ATTRIBUTE_DATA file{};
  if (!GetFileAttributesExW(wide(path).c_str(), GetFileExInfoStandard, &file)) return "absent";
  return text(file.nFileSizeHigh, ' ', file.nFileSizeLow, ' ', file.ftLastWriteTime.dwHighDateTime,
              ' ', file.ftLastWriteTime.dwLowDateTime);
}

// Libraries

void* Library::symbol(const char* name) const {
  return handle ? reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle), name))
                : nullptr;
}

Library open_library(const std::string& name) {
  // A bare name is never taken from the working folder, and a driver's parts lie beside it.
  const DWORD search =
      is_bare_name(name) ? LOAD_LIBRARY_SEARCH_DEFAULT_DIRS : LOAD_WITH_ALTERED_SEARCH_PATH;
  DWORD earlier_mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &earlier_mode);
  HMODULE handle = LoadLibraryExW(wide(name).c_str(), nullptr, search);
  const DWORD error = GetLastError();
  SetThreadErrorMode(earlier_mode, nullptr);
  return {handle, handle ? "" : text(file_name(name), ": ", describe_error(error))};
}

HMODULE module_of(const void* address) {
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      static_cast<const wchar_t*>(address), &module);
  return module;
}

std::string file_of(const void* address) {
  HMODULE module = module_of(address);
  return module ? module_file(module) : "";
}

std::vector<std::string> find_library(const std::string& name) {
  std::vector<std::string> candidates{name};
  if (is_bare_name(name)) {
    const std::string program = module_file(nullptr);
    std::array<wchar_t, MAX_PATH> system{};
    GetSystemDirectoryW(system.data(), system.size());
    candidates = split(environment("PATH").value_or(""), ';');
    candidates.insert(candidates.begin(),
                      {program.substr(0, program.find_last_of("/\\")), narrow(system.data())});
    for (std::string& folder : candidates) folder += '\\' + name;
  }
  std::vector<std::string> files;
  for (const std::string& candidate : candidates) {
    const std::string file = real_path(candidate);
    const auto is_same = [&](const std::string& other) {
      return lower_case(other) == lower_case(file);
    };
    if (file.empty() || is_directory(file)) continue;
    if (std::none_of(files.begin(), files.end(), is_same)) files.push_back(file);
  }
  return files;
}

std::string library_header_fault(const std::string& path) {
  const auto* start = reinterpret_cast<const char*>(GetModuleHandleW(nullptr));
  const auto& own = *reinterpret_cast<const IMAGE_NT_HEADERS*>(
      start + reinterpret_cast<const IMAGE_DOS_HEADER*>(start)->e_lfanew);

  std::ifstream file(std::filesystem::u8path(path), std::ios::binary);
  if (!file) return "cannot be read";
  const auto size = static_cast<std::uint64_t>(file.seekg(0, std::ios::end).tellg());
  const auto read_at = [&](std::int64_t offset, auto& part) {
    return file.seekg(offset).read(reinterpret_cast<char*>(&part), sizeof part).good();
  };
  IMAGE_DOS_HEADER stub{};
  IMAGE_NT_HEADERS header{};
  if (!read_at(0, stub) || stub.e_magic != IMAGE_DOS_SIGNATURE || !read_at(stub.e_lfanew, header) ||
      header.Signature != IMAGE_NT_SIGNATURE) {
    return "is not a library";
  }
  if (header.FileHeader.Machine != own.FileHeader.Machine) {
    return header.FileHeader.Machine == IMAGE_FILE_MACHINE_I386
               ? "is built for 32-bit programs"
               : "is built for another kind of processor";
  }
  std::int64_t at = std::int64_t{stub.e_lfanew} + offsetof(IMAGE_NT_HEADERS, OptionalHeader) +
                    header.FileHeader.SizeOfOptionalHeader;
  for (int i = 0; i < header.FileHeader.NumberOfSections; ++i, at += sizeof(IMAGE_SECTION_HEADER)) {
    IMAGE_SECTION_HEADER section{};
    if (!read_at(at, section) ||
        std::uint64_t{section.PointerToRawData} + section.SizeOfRawData > size) {
      return "is truncated";
    }
  }
  return "";
}

// Each library brings its own.
std::string cxx_runtime() { return ""; }

// Threads

// Large pages need a privilege that users lack.
void prefer_huge_pages(void* /*memory*/, std::size_t /*bytes*/) {}

bool is_main_thread() { return GetCurrentThreadId() == loading_thread; }

void watch_for_fork() {}

bool in_forked_child() { return false; }

bool other_threads_are_gone() {
  static const auto is_ending = reinterpret_cast<BOOLEAN(NTAPI*)()>(
      Library{GetModuleHandleW(L"ntdll.dll"), ""}.symbol("RtlDllShutdownInProgress"));
  return is_ending() != 0;
}

// Sleep() takes 16 ms. Windows 10 has had the finer timer since version 1803.
void nap() {
  constexpr DWORD kHighResolution = 2;
  const OwnedHandle timer(
      CreateWaitableTimerExW(nullptr, nullptr, kHighResolution, TIMER_ALL_ACCESS));
  LARGE_INTEGER due{};
  due.QuadPart = -2000;  // From now, in units of 100 ns.
  if (!timer || !SetWaitableTimer(timer.get(), &due, 0, nullptr, nullptr, FALSE)) return Sleep(1);
  WaitForSingleObject(timer.get(), INFINITE);
}

}  // namespace gpula::os
