#include "range/shard.h"

/* The count of shards is below 2^32, so no product overflows. */
static uint64_t edge(uint64_t index, uint64_t count, uint64_t total) {
    if (index == count)
        return UINT64_MAX;
    return total / count * index + total % count * index / count;
}

rs_range rs_shard_range(rs_shard shard, uint64_t before, uint64_t size, uint64_t total) {
    uint64_t start = edge(shard.index, shard.count, total);
    uint64_t end = edge(shard.index + 1, shard.count, total);
    /* A file that claims to be empty, as those under /proc do, still needs one owner. */
    uint64_t after = before + RS_MAX(size, 1);
    if (start == end || end <= before || start >= after)
        return (rs_range){0, 0};
    return (rs_range){start - RS_MIN(start, before), end >= after ? UINT64_MAX : end - before};
}
