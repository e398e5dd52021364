#pragma once

#include "vcl/silence.hpp"

#define cout gpula_silence()
#define cerr gpula_silence()
#include "gpula/viennacl.hpp"
#undef cout
#undef cerr
