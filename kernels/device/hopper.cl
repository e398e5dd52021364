// Hopper's own instructions, such as wgmma, need the target sm_90a, which no build option gives.
// So inline PTX hides them in a comment, which cpp/device/compiler.cpp opens after a first build:
//
//   asm volatile(SM_90A("wgmma.fence.sync.aligned;") ::: "memory");
//
// That happens only on devices of compute capability 9.0. Anywhere else they stay comments.
#define SM_90A(instructions) "/*sm_90a " instructions " sm_90a*/"
