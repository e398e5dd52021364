#include "device/program.hpp"

#include "base/text.hpp"
#include "device/embedded_kernels.hpp"
#include "gpula/error.hpp"

namespace gpula {

namespace {

std::string_view embedded_source(std::string_view file) {
  for (const EmbeddedKernel& kernel : embedded_kernels()) {
    if (kernel.file == file) return kernel.source;
  }
  throw Error(text("kernels/", file, " is not part of this build"));
}

std::string with_includes_expanded(std::string_view source) {
  constexpr std::string_view kDirective = "#include \"";
  std::string expanded;
  for (auto at = source.find(kDirective); at != std::string_view::npos;
       at = source.find(kDirective)) {
    const std::size_t name = at + kDirective.size();
    const std::size_t end = source.find('"', name);
    expanded += source.substr(0, at);
    expanded += with_includes_expanded(embedded_source(source.substr(name, end - name)));
    source.remove_prefix(end + 1);
  }
  return expanded.append(source);
}

}  // namespace

Program::Program(std::string_view file) : file_(file) { preamble_.reserve(1000); }

Program Program::verbatim(std::string source, std::string options) {
  Program program("");
  program.preamble_ = std::move(source);
  program.options_ = std::move(options);
  return program;
}

Program& Program::define(std::string_view name, std::string_view value) {
  append(preamble_, "#define ", name, " ", value, "\n");
  return *this;
}

Program& Program::define(std::string_view name, std::int64_t value) {
  return define(name, std::to_string(value));
}

Program& Program::prepend(std::string_view code) {
  append(preamble_, code, "\n");
  return *this;
}

std::string Program::key(std::int64_t group) const {
  std::string key;
  append(key, file_, "\n", options_, "\n", preamble_, std::to_string(group));
  return key;
}

std::string Program::source(std::int64_t group) const {
  if (is_users()) return preamble_;
  return with_includes_expanded(text(embedded_source("device/prelude.cl"), "#define GROUP ", group,
                                     '\n', preamble_, embedded_source(file_)));
}

}  // namespace gpula
