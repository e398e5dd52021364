#include <algorithm>
#include <array>
#include <random>
#include <thread>

#include "base/text.hpp"
#include "os/os.hpp"
#include "os/windows.hpp"
#include "os/worker.hpp"

namespace gpula::os {
namespace {

constexpr DWORD kPipeBytes = 1 << 16;

// By the rules with which the C runtime splits a command line.
std::string as_argument(const std::string& word) {
  std::string result = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') result.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    result += letter;
  }
  return result.append(backslashes, '\\') + '"';
}

// Its processes die when this one does, which closes the handle.
HANDLE job_for_children() {
  static const HANDLE job = [] {
    HANDLE made = CreateJobObjectW(nullptr, nullptr);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    SetInformationJobObject(made, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return made;
  }();
  return job;
}

struct Child {
  OwnedHandle process;
  OwnedHandle pipe;
};

/// The child's standard input is a pipe that runs both ways, and it has no other streams.
Child start_quietly(const std::vector<std::string>& command,
                    const std::vector<std::string>& variables) {
  // Only a named pipe can be waited on with a time limit.
  const std::wstring name =
      wide(text(R"(\\.\pipe\gpula-)", GetCurrentProcessId(), '-', std::random_device()()));
  HANDLE ours = CreateNamedPipeW(
      name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_REJECT_REMOTE_CLIENTS, 1, kPipeBytes, kPipeBytes, 0, nullptr);
  if (ours == INVALID_HANDLE_VALUE) return {};
  Child child{nullptr, OwnedHandle(ours)};
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  HANDLE theirs = CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, &inherited,
                              OPEN_EXISTING, 0, nullptr);
  if (theirs == INVALID_HANDLE_VALUE) return {};
  const OwnedHandle closes_theirs(theirs);

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW start{};
  start.StartupInfo.cb = sizeof start;
  start.StartupInfo.dwFlags = STARTF_USESTDHANDLES | STARTF_FORCEOFFFEEDBACK;
  start.StartupInfo.hStdInput = theirs;
  start.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
  UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &theirs,
                            sizeof theirs, nullptr, nullptr);

  std::wstring line;
  for (const std::string& word : command) line += wide(as_argument(word) + ' ');
  std::wstring block;
  for (const std::string& variable : variables) block += wide(variable) + L'\0';
  block += L'\0';
  // With no console, the child is spared the user's Ctrl-C, which would look like a crash.
  constexpr DWORD kFlags =
      DETACHED_PROCESS | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION made{};
  if (CreateProcessW(wide(command[0]).c_str(), line.data(), nullptr, nullptr, TRUE, kFlags,
                     block.data(), nullptr, &start.StartupInfo, &made)) {
    AssignProcessToJobObject(job_for_children(), made.hProcess);
    CloseHandle(made.hThread);
    child.process.reset(made.hProcess);
  }
  DeleteProcThreadAttributeList(start.lpAttributeList);
  return child;
}

// Windows reports a crash as the exception's code.
std::string describe_ending(DWORD status) {
  if (status == EXCEPTION_ACCESS_VIOLATION) return "access violation";
  return status >> 30 == 3 ? text("exception 0x", std::hex, status) : text("exit status ", status);
}

}  // namespace

std::string probe_program() {
  const std::string self = file_of(reinterpret_cast<const void*>(&probe_program));
  return self.substr(0, self.find_last_of("/\\")) + "\\gpula-probe.exe";
}

int usable_processors() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  // There is no mask for a process that spans groups of processors.
  if (allowed != 0) return __builtin_popcountll(allowed);
  return std::max<int>(std::thread::hardware_concurrency(), 1);
}

std::vector<std::string> all_variables() {
  std::vector<std::string> variables;
  wchar_t* block = GetEnvironmentStringsW();
  for (const wchar_t* each = block; each && *each; each += std::wcslen(each) + 1) {
    variables.push_back(narrow(each));
  }
  FreeEnvironmentStringsW(block);
  return variables;
}

ChildResult run_child(const std::vector<std::string>& command, double seconds) {
  ChildResult result;
  const Child child = start_quietly(command, all_variables());
  result.started = child.process != nullptr;
  if (!result.started) return result;
  const auto milliseconds = static_cast<DWORD>(std::min(1e3 * seconds, 1e9));
  result.timed_out = WaitForSingleObject(child.process.get(), milliseconds) != WAIT_OBJECT_0;
  if (result.timed_out) {
    TerminateProcess(child.process.get(), 1);
    return result;
  }
  std::array<char, 64> reply{};
  PeekNamedPipe(child.pipe.get(), reply.data(), reply.size() - 1, nullptr, nullptr, nullptr);
  result.reply = reply.data();
  DWORD status = 0;
  GetExitCodeProcess(child.process.get(), &status);
  result.ending = describe_ending(status);
  return result;
}

Worker::Worker(const std::vector<std::string>& command, const std::vector<std::string>& variables) {
  Child child = start_quietly(command, variables);
  if (!child.process) return;
  child_ = HandleToLong(child.process.release());
  socket_ = HandleToLong(child.pipe.release());
}

Worker::~Worker() {
  end();
  if (socket_ != -1) CloseHandle(LongToHandle(socket_));
}

std::optional<std::size_t> Worker::move_some(Direction direction, char* data,
                                             std::size_t bytes) const {
  HANDLE pipe = LongToHandle(socket_);
  const OwnedHandle done(CreateEventW(nullptr, TRUE, FALSE, nullptr));
  OVERLAPPED transfer{};
  transfer.hEvent = done.get();
  const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes, kPipeBytes));
  const bool reads = direction == Direction::from_child;
  const BOOL is_over = reads ? ReadFile(pipe, data, size, nullptr, &transfer)
                             : WriteFile(pipe, data, size, nullptr, &transfer);
  if (!is_over && GetLastError() != ERROR_IO_PENDING) return std::nullopt;
  // A cancelled write does not say how much of it went, so it cannot be taken up again. It waits
  // only while the child opens its device.
  if (WaitForSingleObject(done.get(), reads ? 20 : 15000) != WAIT_OBJECT_0) {
    CancelIoEx(pipe, &transfer);
  }
  DWORD moved = 0;
  if (GetOverlappedResult(pipe, &transfer, &moved, TRUE)) return moved;
  if (reads && GetLastError() == ERROR_OPERATION_ABORTED) return 0;
  return std::nullopt;
}

void Worker::end() {
  if (child_ == 0) return;
  const OwnedHandle process(LongToHandle(child_));
  TerminateProcess(process.get(), 1);
  // A process that is stuck in a driver may take any time to die.
  WaitForSingleObject(process.get(), 2000);
  child_ = 0;
}

}  // namespace gpula::os
