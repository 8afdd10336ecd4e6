/* What lets archives that were built for programs go into a shared library. The linker sends their
 * uses of each NAME to __wrap_NAME. */
#include <stdio.h>

/* On x86-64 such code, as in libbz2, expects a copy of each standard stream's pointer nearby. */
#define STREAM(name)                                                                               \
    extern FILE *real_##name __asm__("__real_" #name);                                             \
    FILE *near_##name __asm__("__wrap_" #name);                                                    \
    __attribute__((constructor)) static void copy_##name(void) {                                   \
        near_##name = real_##name;                                                                 \
    }

STREAM(stdin)
STREAM(stdout)
STREAM(stderr)

/* Snappy brings in GCC's unwinder, whose one use of this call would need glibc 2.35. Nothing here
 * catches an exception, so one ends the process whether or not its frames are found. */
int find_no_frames(void *address, void *found) __asm__("__wrap__dl_find_object");
int find_no_frames(void *address, void *found) {
    (void)address;
    (void)found;
    return -1;
}
