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
#define is_na_long(x) ((x) == NA_long)
#define is_na_float(x) ((as_uint(x) & 0x7FBFFFFFu) == 0x7F8007A2u)
#define is_na_double(x) ((as_ulong(x) & 0x7FF00000FFFFFFFFul) == 0x7FF00000000007A2ul)
#define is_na_float2(z) (is_na_float((z).s0) || is_na_float((z).s1))
#define is_na_double2(z) (is_na_double((z).s0) || is_na_double((z).s1))

// The same for a type that is itself a macro.
#define NA(type) PASTE(NA_, type)
#define IS_NA(type, x) PASTE(is_na_, type)(x)

// `inline` means different things to different drivers, and OpenCL 1.1 has no `static`.
#define INLINE __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define GROUP_KERNEL(size) kernel __attribute__((reqd_work_group_size(size, 1, 1)))

// Long work is cut into several launches, so each kernel's first parameter is `uint first_group`,
// and these stand for get_group_id(0) and get_global_id(0).
#define GROUP_ID (first_group + (uint)get_group_id(0))
#define ITEM_ID ((long)GROUP_ID * GROUP + (long)get_local_id(0))

// For the files named *.shared.cl, which the host includes too.
typedef long int64;

// Stops the build unless a struct fits the room that the host gives it.
#define CHECK_FITS(type, bytes) typedef char type##_fits[sizeof(type) <= (bytes) ? 1 : -1]

// Three floats, because a double literal does not compile on a device without doubles.
#define PI(type) ((type)0x1.921fb6p1f - (type)0x1.777a5cp-24f - (type)0x1.ee59dap-49f)
