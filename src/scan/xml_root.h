/* Watches for the closing tag of an XML file's first element. Without one, the file may be cut
 * short between two records, which nothing else would show. */
#ifndef RS_XML_ROOT_H
#define RS_XML_ROOT_H

#include "scan/rule.h"

#define RS_LONGEST_ROOT_TAG 128

typedef enum rs_root_phase { RS_ROOT_UNNAMED, RS_ROOT_OPEN, RS_ROOT_CLOSED } rs_root_phase;

typedef struct rs_root_watch {
    rs_root_phase phase; /* a file with no such element counts as closed */
    rs_buffer head;
    size_t next_try;                       /* the size of `head` at which to look for the name */
    char closing[RS_LONGEST_ROOT_TAG];     /* "</name" */
    uint8_t seam[2 * RS_LONGEST_ROOT_TAG]; /* the last bytes seen, and room for the next */
    size_t seam_size;
} rs_root_watch;

/* Starts again, from the head of a file. The watch is zeroed before the first call. */
void rs_root_watch_reset(rs_root_watch *watch, const rs_settings *settings);
void rs_root_watch_free(rs_root_watch *watch);

/* Takes the text in order. Once the name is known, stretches may be left out, after a jump. */
void rs_root_watch_text(rs_root_watch *watch, const rs_kernel *kernel, rs_bytes text, bool last);

static inline void rs_root_watch_jump(rs_root_watch *watch) {
    watch->seam_size = 0;
}

#endif
