#ifndef RS_LOCALE_H
#define RS_LOCALE_H

#include <locale.h>

/* For uselocale, so that names are UTF-8 whatever the program's own locale. It is 0, which changes
 * nothing there, if the system has none. */
locale_t rs_utf8_locale(void);

#endif
