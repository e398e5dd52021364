// Touches each thing on which a driver and the machine code that it is given must agree.

constant int primes[4] = {2, 3, 5, 7};

kernel void toolchain_check(global int* out, float divisor) {
  local int shared[2];
  shared[get_local_id(0)] = primes[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  const float sizes = 10 * get_num_groups(0) + get_global_size(0);
  out[get_global_id(0)] =
      100 * shared[1 - get_local_id(0)] + (int)(sizes / divisor + divisor * divisor);
}
