#include "write/shortest.h"

#include <dragonbox/dragonbox.h>

template <typename Number> static inline rs_shortest shortest(Number value) {
    auto found = jkj::dragonbox::to_decimal(value, jkj::dragonbox::policy::sign::ignore);
    return {found.significand, found.exponent};
}

__attribute__((flatten)) rs_shortest rs_shortest_double(double value) {
    return shortest(value);
}

rs_shortest rs_shortest_float(float value) {
    return shortest(value);
}
