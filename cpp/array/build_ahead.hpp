#pragma once

#include <functional>
#include <initializer_list>

#include "gpula/array.hpp"

namespace gpula {

/// Put at the top of a routine that needs several programs, which are then built side by side:
///
///     const BuildAhead ahead("solve", {&a, &b}, [&](auto& like) { solve(like[0], like[1]); });
///
/// The first time that it meets such shapes, `routine` is rehearsed on arrays of the same layout on
/// the device's stand-in, which reads zeros. It changes no result.
class BuildAhead {
 public:
  template <typename Routine>
  BuildAhead(const char* name, std::initializer_list<const Array*> arrays, const Routine& routine) {
    if (enter(name, arrays)) rehearse(arrays, routine);
  }
  ~BuildAhead();
  BuildAhead(const BuildAhead&) = delete;
  BuildAhead& operator=(const BuildAhead&) = delete;

 private:
  /// Returns whether a rehearsal is due.
  bool enter(const char* name, std::initializer_list<const Array*> arrays);
  void rehearse(std::initializer_list<const Array*> arrays,
                const std::function<void(const std::vector<Array>&)>& routine);

  bool covers_inner_routines_ = false;
};

}  // namespace gpula
