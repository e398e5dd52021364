#include <clocale>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "os/c_locale.hpp"

namespace gpula::os {

CLocale::CLocale() {
  static locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  earlier_ = uselocale(plain);
}

CLocale::~CLocale() { uselocale(static_cast<locale_t>(earlier_)); }

}  // namespace gpula::os
