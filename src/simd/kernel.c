#include "simd/kernel.h"

#include "base/utf8.h"

/* glibc has asked the CPU already. Asking again is slow in a virtual machine, and makes a small job
 * take a tenth longer. */
#if defined(__x86_64__) && __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#define HAS(feature, name) CPU_FEATURE_ACTIVE(feature)
#else
#define HAS(feature, name) __builtin_cpu_supports(name)
#endif

extern const rs_kernel rs_kernel_avx2, rs_kernel_sse2, rs_kernel_neon, rs_kernel_portable;

const rs_kernel *rs_kernel_choose(recsep_error *error) {
    const rs_kernel *runnable[3];
    size_t count = 0;
#if defined(__x86_64__)
    if (HAS(AVX2, "avx2") && HAS(BMI1, "bmi") && HAS(BMI2, "bmi2") && HAS(PCLMULQDQ, "pclmul"))
        runnable[count++] = &rs_kernel_avx2;
    runnable[count++] = &rs_kernel_sse2;
#elif defined(__aarch64__)
    runnable[count++] = &rs_kernel_neon;
#endif
    runnable[count++] = &rs_kernel_portable;
    const char *forced = getenv("RECSEP_KERNEL");
    for (size_t i = 0; i < count; i++)
        if (!forced || !*forced || strcmp(forced, runnable[i]->name) == 0)
            return runnable[i];
    rs_error_set(error, RECSEP_BAD_OPTION, RECSEP_UNKNOWN,
                 "RECSEP_KERNEL is \"%s\", which this CPU cannot run; unset it, or try %s", forced,
                 runnable[0]->name);
    return NULL;
}

const char *recsep_kernel(void) {
    recsep_error error;
    const rs_kernel *kernel = rs_kernel_choose(&error);
    return kernel ? kernel->name : "none";
}

/* Checks a character at a time, from `at` until `enough` or an invalid one. */
static size_t step_utf8(const uint8_t *data, size_t size, size_t at, size_t enough, bool *ascii) {
    while (at < enough) {
        rs_character next = rs_utf8_next(data + at, size - at);
        if (!next.valid)
            break;
        *ascii &= next.size == 1;
        at += next.size;
    }
    return at;
}

size_t rs_utf8_valid(const rs_kernel *kernel, const uint8_t *data, size_t size, bool *ascii) {
    /* In binary data the next fault is near, and not worth a vector's set-up. */
    size_t near = RS_MIN(size, 8);
    size_t at = step_utf8(data, size, 0, near, ascii);
    if (at < near)
        return at;
    size_t skimmed = at + kernel->skim_utf8(data + at, size - at, ascii);
    /* The last character that was skimmed may be cut, so it is checked again. */
    while (skimmed > at && rs_utf8_continues(data[--skimmed])) {
    }
    return step_utf8(data, size, skimmed, size, ascii);
}

bool rs_utf8_repair(const rs_kernel *kernel, const uint8_t *data, size_t size, rs_buffer *out,
                    recsep_error *error) {
    for (size_t at = 0;;) {
        bool ascii = true;
        size_t valid = rs_utf8_valid(kernel, data + at, size - at, &ascii);
        RS_TRY(rs_buffer_append(out, data + at, valid, error));
        at += valid;
        if (at == size)
            return true;
        RS_TRY(rs_buffer_append(out, RS_UTF8_REPLACEMENT, 3, error));
        at += rs_utf8_next(data + at, size - at).size;
    }
}
