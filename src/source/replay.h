/* What a stream has given so far, kept so that its head can be read more than once. */
#ifndef RS_REPLAY_H
#define RS_REPLAY_H

#include "base/buffer.h"

typedef struct rs_replay {
    rs_buffer bytes;
    bool records; /* another read is yet to come */
    bool ended;
    size_t most;    /* if not 0, keeping more is an error */
    int descriptor; /* of a path, kept open so that its writer is not cut off; or -1 */
} rs_replay;

#endif
