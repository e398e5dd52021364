// popcount came with OpenCL 1.2.
INLINE uint bits_set(uint bits) {
#if __OPENCL_C_VERSION__ >= 120
  return popcount(bits);
#else
  bits -= (bits >> 1) & 0x55555555u;
  bits = (bits & 0x33333333u) + ((bits >> 2) & 0x33333333u);
  return (((bits + (bits >> 4)) & 0x0F0F0F0Fu) * 0x01010101u) >> 24;
#endif
}
