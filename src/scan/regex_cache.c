/* Compiling a regex takes longer than reading a small file, so one that is freed is kept for the
 * next read. A kept regex has no user: whoever takes it has it alone, and so no lock is needed. */
#include "scan/regex_forms.h"

#include <stdatomic.h>

#define SLOTS 31
#define LONGEST_KEPT_PATTERN 1024

static _Atomic(rs_regex *) slots[SLOTS];

static _Atomic(rs_regex *) *slot_for(rs_bytes pattern, unsigned flags) {
    size_t hash = 0;
    for (size_t i = 0; i < pattern.size; i++)
        hash = hash * 257 + pattern.data[i];
    return &slots[(hash + flags) % SLOTS];
}

static void drop(rs_regex *kept) {
    if (kept)
        rs_regex_destroy(kept);
    free(kept);
}

bool rs_regex_compile(rs_regex *regex, rs_bytes pattern, unsigned flags, const char *option,
                      const rs_kernel *kernel, recsep_error *error) {
    rs_regex *kept = atomic_exchange(slot_for(pattern, flags), NULL);
    if (kept && kept->flags == flags && rs_same_bytes(kept->pattern, pattern)) {
        *regex = *kept;
        regex->option = option;
        regex->kernel = kernel;
        free(kept);
        return true;
    }
    drop(kept);
    *regex = (rs_regex){.kernel = kernel, .option = option, .flags = flags};
    if (rs_regex_build(regex, pattern, error))
        return true;
    rs_regex_destroy(regex);
    return false;
}

void rs_regex_free(rs_regex *regex) {
    bool is_worth_keeping = regex->main.code && regex->pattern.size <= LONGEST_KEPT_PATTERN;
    rs_regex *kept = is_worth_keeping ? malloc(sizeof *kept) : NULL;
    if (!kept) {
        rs_regex_destroy(regex);
        return;
    }
    *kept = *regex;
    *regex = (rs_regex){0};
    drop(atomic_exchange(slot_for(kept->pattern, kept->flags), kept));
}
