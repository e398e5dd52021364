#pragma once

#include <string>

#include "gpula/host.hpp"

/// Calls into the program that embeds the core.
namespace gpula {

/// Picks the spelling of a function name that the user would type.
const char* in_host_language(const char* r, const char* python);

const Host& host();
void warn(const std::string& message);
/// Does nothing if this very message was given before.
void warn_once(const std::string& message);
/// Throws `Interrupted` if the user asked for that.
void check_interrupt();
void report_progress(const std::string& task, double fraction);

}  // namespace gpula
