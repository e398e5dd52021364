// Arithmetic and missing values for the type VALUE, which FLOATING, COMPLEX and R_RULES describe.

#if COMPLEX
#define ONE ((VALUE)(1, 0))
#define PLUS(a, b) ((a) + (b))
#define TIMES(a, b) ((VALUE)((a).x * (b).x - (a).y * (b).y, (a).x * (b).y + (a).y * (b).x))
#define IS_MISSING(z) (isnan((z).x) || isnan((z).y))
#elif FLOATING
#define ONE 1
#define PLUS(a, b) ((a) + (b))
#define TIMES(a, b) ((a) * (b))
#define IS_MISSING(x) isnan(x)
#else
// Signed overflow is undefined, so integers wrap as unsigned ones.
#define ONE 1
#define PLUS(a, b) ((VALUE)((ulong)(a) + (ulong)(b)))
#define TIMES(a, b) ((VALUE)((ulong)(a) * (ulong)(b)))
#define IS_MISSING(x) IS_R_NA(x)
#endif

#if R_RULES
#define IS_R_NA(x) IS_NA(VALUE, x)
#else
#define IS_R_NA(x) false
#endif
