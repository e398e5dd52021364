#pragma once

namespace gpula::os {

/// While one lives, C's functions write and read numbers with a decimal point on this thread.
class CLocale {
 public:
  CLocale();
  ~CLocale();
  CLocale(const CLocale&) = delete;
  CLocale& operator=(const CLocale&) = delete;

 private:
  void* earlier_;
};

}  // namespace gpula::os
