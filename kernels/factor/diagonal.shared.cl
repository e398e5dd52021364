// What stands on a triangle's diagonal. `halved` is half of what is stored, or 1 for a zero.
typedef enum { kGivenDiagonal, kUnitDiagonal, kHalvedDiagonal } Diagonal;
