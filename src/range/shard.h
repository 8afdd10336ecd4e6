/* A shard is a share of the stored bytes of all the inputs, laid end to end. */
#ifndef RS_SHARD_H
#define RS_SHARD_H

#include "base/settings.h"

/* The shard's range of a file of `size` bytes, with `before` bytes ahead of it and `total` in all.
 * It is empty if the shard has none of the file, and open-ended if it has the file's end. */
rs_range rs_shard_range(rs_shard shard, uint64_t before, uint64_t size, uint64_t total);

#endif
