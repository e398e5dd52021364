// The reflection I - tau v v' that turns a vector into a multiple of its first axis.

#include "factor/stacks.cl"

typedef struct {
  // v is `head` and then `scale` times the vector's tail. It is zero where nothing is reflected.
  T head, scale;
  T tau;
  // The first element after the reflection.
  T image;
} Reflection;

// LAPACK leaves alone a vector whose tail is zero. LINPACK, and so R, does `always` reflect.
INLINE Reflection reflection_for(T first, T tail_squared, bool always) {
  Reflection made = {0, 0, 0, first};
  if (tail_squared > TINY) {
    const T image = -copysign(sqrt(first * first + tail_squared), first);
    made = (Reflection){1, 1 / (first - image), (image - first) / image, image};
  } else if (always && first != 0) {
    made = (Reflection){1, 0, 2, -first};
  }
  return made;
}
