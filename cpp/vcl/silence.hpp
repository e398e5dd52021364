#pragma once

// ViennaCL prints to the console, which R forbids and the core never does. While its headers are
// read, `cout` and `cerr` are renamed to this stream, which drops its input.
#include <iostream>

namespace std {  // NOLINT(cert-dcl58-cpp): ViennaCL writes `std::cout`, so the name must be there.
inline ostream& gpula_silence() {
  // Never destroyed: MinGW frees a thread's variables before it runs their destructors.
  thread_local auto& stream = *new ostream(nullptr);
  return stream;
}
}  // namespace std
