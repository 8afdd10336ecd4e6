#include "scan/xml_root.h"

#include "scan/needle.h"
#include "scan/xml.h"

#define LONGEST_HEAD (16 * RS_KIB)

void rs_root_watch_reset(rs_root_watch *watch, const rs_settings *settings) {
    watch->phase = settings->xml.data ? RS_ROOT_UNNAMED : RS_ROOT_CLOSED;
    watch->head.size = watch->next_try = watch->seam_size = 0;
}

void rs_root_watch_free(rs_root_watch *watch) {
    rs_buffer_free(&watch->head);
}

static bool holds_tag(const rs_needle *closing, const rs_kernel *kernel, rs_bytes text) {
    int64_t length = (int64_t)closing->bytes.size;
    rs_finder finder;
    rs_finder_init(&finder, kernel, closing, text.data, (int64_t)text.size - length,
                   (int64_t)text.size);
    for (int64_t at = 0; (at = rs_finder_next(&finder, at)) != RS_NOT_FOUND; at++)
        if (text.data[at + length] == '>' || rs_is_space(text.data[at + length]))
            return true;
    return false;
}

static void seek_closing(rs_root_watch *watch, const rs_kernel *kernel, rs_bytes text) {
    size_t length = strlen(watch->closing);
    rs_needle closing;
    rs_needle_init(&closing, (rs_bytes){(const uint8_t *)watch->closing, length});
    size_t joined = RS_MIN(text.size, length);
    memcpy(watch->seam + watch->seam_size, text.data, joined);
    rs_bytes seam = {watch->seam, watch->seam_size + joined};
    if (holds_tag(&closing, kernel, seam) || holds_tag(&closing, kernel, text))
        watch->phase = RS_ROOT_CLOSED;
    rs_bytes latest = text.size > joined ? text : seam;
    watch->seam_size = RS_MIN(latest.size, length);
    memmove(watch->seam, latest.data + latest.size - watch->seam_size, watch->seam_size);
}

static void seek_name(rs_root_watch *watch, const rs_kernel *kernel, bool last) {
    const rs_buffer *head = &watch->head;
    rs_window window = {.data = head->data,
                        .size = (int64_t)head->size,
                        .final = last || head->size == LONGEST_HEAD};
    rs_bytes name = {0};
    if (head->size < watch->next_try && !window.final)
        return;
    watch->next_try = 2 * head->size;
    if (!rs_xml_first_element(kernel, &window, &name))
        return;
    bool usable = name.size && name.size + 2 < sizeof watch->closing;
    watch->phase = usable ? RS_ROOT_OPEN : RS_ROOT_CLOSED;
    if (usable)
        *(char *)mempcpy(stpcpy(watch->closing, "</"), name.data, name.size) = 0;
}

void rs_root_watch_text(rs_root_watch *watch, const rs_kernel *kernel, rs_bytes text, bool last) {
    if (watch->phase == RS_ROOT_UNNAMED) {
        recsep_error ignored; /* a warning is not worth failing for */
        size_t taken = RS_MIN(text.size, LONGEST_HEAD - watch->head.size);
        if (rs_buffer_append(&watch->head, text.data, taken, &ignored))
            seek_name(watch, kernel, last);
        else
            watch->phase = RS_ROOT_CLOSED;
        if (watch->phase == RS_ROOT_OPEN)
            seek_closing(watch, kernel, (rs_bytes){watch->head.data, watch->head.size});
        text = (rs_bytes){text.data + taken, text.size - taken};
    }
    if (watch->phase == RS_ROOT_OPEN)
        seek_closing(watch, kernel, text);
}
