// What the files of this folder share. Each defines its functions for the real type T, and the
// operation table lists the files that a row needs. No function here is given a NaN.

#define NAMED(name) PASTE(name##_, T)

// A literal of type T, since a double one does not compile on a device without doubles.
#define REAL(literal) PASTE(REAL_, T)(literal)
#define REAL_float(literal) literal##f
#define REAL_double(literal) literal

#define BY_TYPE(for_float, for_double) PASTE(BY_TYPE_, T)(for_float, for_double)
#define BY_TYPE_float(for_float, for_double) (for_float)
#define BY_TYPE_double(for_float, for_double) (for_double)

#define REAL_EPSILON BY_TYPE(FLT_EPSILON, DBL_EPSILON)
#define REAL_MIN BY_TYPE(FLT_MIN, DBL_MIN)
#define REAL_MAX BY_TYPE(FLT_MAX, DBL_MAX)

#define HALF REAL(0.5)
#define LOG_2 REAL(0.69314718055994530942)
#define LOG_ROOT_2_PI REAL(0.91893853320467274178)
#define ROOT_HALF REAL(0.70710678118654752440)
#define EULER_GAMMA REAL(0.57721566490153286061)

// A long function, of which one copy is enough.
#define OUT_OF_LINE __attribute__((noinline))

// No series or continued fraction needs a quarter of these where it is used.
#define MOST_TERMS 500

// As R judges a count.
#define IS_WHOLE(x) (!(fabs((x)-rint(x)) > REAL(1e-7) * fmax((T)1, fabs(x))))
