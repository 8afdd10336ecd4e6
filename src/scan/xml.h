#ifndef RS_XML_H
#define RS_XML_H

#include "scan/rule.h"

/* Finds the name of the first element, unless its own tag closes it or there is none. Returns false
 * if more text is needed to tell. */
bool rs_xml_first_element(const rs_kernel *kernel, const rs_window *window, rs_bytes *name);

#endif
