#include "table/floats.h"

#include <fast_float/fast_float.h>

template <typename Number>
static inline bool read_number(const char *text, size_t size, char mark, Number *value) {
    fast_float::parse_options options(fast_float::chars_format::general, mark);
    auto result = fast_float::from_chars_advanced(text, text + size, *value, options);
    return result.ec == std::errc() && result.ptr == text + size;
}

__attribute__((flatten)) bool rs_read_double(const char *text, size_t size, char mark,
                                             double *value) {
    return read_number(text, size, mark, value);
}

bool rs_read_float(const char *text, size_t size, char mark, float *value) {
    return read_number(text, size, mark, value);
}

bool rs_round_double(uint64_t digits, int places, bool negative, double *value) {
    auto rounded = fast_float::compute_float<fast_float::binary_format<double>>(-places, digits);
    fast_float::to_float(negative, rounded, *value);
    return rounded.power2 >= 0;
}
