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

/* fast_float's two ways. The second cannot fail for such scales, whose powers it has exactly. */
template <typename Number>
static inline void round_all(const uint64_t *digits, const uint64_t *scales, size_t count,
                             Number *values) {
    using format = fast_float::binary_format<Number>;
    for (size_t i = 0; i < count; i++) {
        auto places = static_cast<int64_t>(scales[i] % 32);
        Number magnitude = 0;
        if (digits[i] <= format::max_mantissa_fast_path() &&
            places <= format::max_exponent_fast_path())
            magnitude = static_cast<Number>(static_cast<int64_t>(digits[i])) /
                        format::exact_power_of_ten(places);
        else
            fast_float::to_float(false, fast_float::compute_float<format>(-places, digits[i]),
                                 magnitude);
        static const Number signs[] = {1, -1};
        values[i] = magnitude * signs[scales[i] >> 63];
    }
}

void rs_round_doubles(const uint64_t *digits, const uint64_t *scales, size_t count,
                      double *values) {
    round_all(digits, scales, count, values);
}

void rs_round_floats(const uint64_t *digits, const uint64_t *scales, size_t count, float *values) {
    round_all(digits, scales, count, values);
}
