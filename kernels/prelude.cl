// Included before every kernel of gpula's own.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PASTE_TOKENS(a, b) a##b
#define PASTE(a, b) PASTE_TOKENS(a, b)

// R's missing value. In floating types it is the NaN whose low bits are 1954. Devices drop a NaN's
// bits in arithmetic, so kernels that follow R test for NA and put it back.
#define NA_int INT_MIN
#define NA_long LONG_MIN
#define NA_float as_float(0x7FC007A2u)
#define NA_double as_double(0x7FF80000000007A2ul)
#define NA_float2 ((float2)(NA_float, NA_float))
#define NA_double2 ((double2)(NA_double, NA_double))

#define is_na_int(x) ((x) == NA_int)
#define is_na_float(x) ((as_uint(x) & 0x7FBFFFFFu) == 0x7F8007A2u)
#define is_na_double(x) ((as_ulong(x) & 0x7FF00000FFFFFFFFul) == 0x7FF00000000007A2ul)
#define is_na_float2(z) (is_na_float((z).s0) || is_na_float((z).s1))
#define is_na_double2(z) (is_na_double((z).s0) || is_na_double((z).s1))

// The same for a type that is itself a macro.
#define NA(type) PASTE(NA_, type)
#define IS_NA(type, x) PASTE(is_na_, type)(x)
