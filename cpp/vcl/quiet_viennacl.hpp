#pragma once

// ViennaCL prints to the console, which R forbids and the core never does. Every file of the core
// takes ViennaCL from here, where its two streams are renamed to one that drops its input.
#include <iostream>

namespace std {  // NOLINT(cert-dcl58-cpp): ViennaCL writes `std::cout`, so the name must be there.
inline thread_local ostream gpula_silence(nullptr);
}

#define cout gpula_silence
#define cerr gpula_silence
#include "gpula/viennacl.hpp"
#undef cout
#undef cerr
