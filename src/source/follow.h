/* For the option `follow`: a file as a stream, which waits at the end for more. The stream ends
 * only when the file is truncated, or when another has taken its name and it has fallen silent. The
 * next stream then starts at byte 0. One thread at a time may use it. */
#ifndef RS_FOLLOW_H
#define RS_FOLLOW_H

#include "source/rotation.h"
#include "source/source.h"

/* Ways in which records may have been lost, as bits. */
enum { RS_WAS_TRUNCATED = 1, RS_MISSED_A_FILE = 2, RS_OLD_FILE_GREW = 4 };

typedef struct rs_follower {
    rs_rotation rotation;
    rs_stop_check stop_check;
    enum { RS_FOLLOWING, RS_ENDED_BY_ROTATION, RS_ENDED_BY_TRUNCATION } phase;
    bool is_past_first; /* stream */
    unsigned losses;    /* the caller clears these */

    uint64_t skipped;    /* bytes of a descriptor before the input starts */
    uint64_t first_size; /* of the file, when it was opened */
    int64_t last_read_at;
    /* The last bytes that were read show a truncation, even if the file has grown again. */
    uint8_t sample[RS_SAMPLE_SIZE];
    size_t sample_size;

    int old_descriptor; /* of the file before, to see if it grows; or -1 */
    uint64_t old_size;
} rs_follower;

/* For a path or a descriptor of a regular file. NULL on failure. */
rs_follower *rs_follower_new(const rs_input *input, rs_stop_check stop_check, recsep_error *error);
void rs_follower_free(rs_follower *follower);

/* Makes an open or zeroed source the follower's stream, which may be entered at any offset. */
void rs_follower_lend(rs_follower *follower, const rs_input *input, rs_source *source);

/* As rs_source_await. A loss ends the wait too. */
bool rs_follower_await(rs_follower *follower, uint64_t offset, uint64_t milliseconds,
                       rs_arrival *arrival, recsep_error *error);

/* If the stream has ended, goes on to the next and returns true. */
bool rs_follower_advance(rs_follower *follower);

#endif
