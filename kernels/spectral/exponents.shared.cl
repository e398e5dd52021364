// What stands for the binary exponent of a zero matrix, and of one that is not finite. Scaling by
// the first makes anything zero.
enum { kAllZero = -4000, kNotFinite = 4000 };
