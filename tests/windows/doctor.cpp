// Prints the doctor's findings, one a line with tabs between the fields, and starts faster than
// Python.
#include <csignal>
#include <cstdio>
#include <gpula/doctor.hpp>

namespace {

void on_interrupt(int /*signal*/) {}

void print(const char* kind, const gpula::Finding& finding) {
  std::printf("%s\t%s\t%s\t%s\n", kind, finding.cause.c_str(), finding.message.c_str(),
              finding.remedy.c_str());
}

}  // namespace

int main() {
  std::signal(SIGINT, on_interrupt);
  const gpula::Diagnosis diagnosis = gpula::diagnose();
  for (const auto& finding : diagnosis.findings) print(gpula::name_of(finding.status), finding);
  for (const auto& finding : diagnosis.unusable_gpus) print("unusable", finding);
  std::printf("summary\t\t%s\t\n", diagnosis.summary.c_str());
  // A driver must not keep Ctrl-C.
  return std::signal(SIGINT, SIG_DFL) == on_interrupt ? 0 : 1;
}
