#include "write/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* Below this, a copy costs less than a system call. */
#define SMALL_WRITE (8 * RS_KIB)
#define MOST_GATHERED (32 * RS_KIB)
#define WRITE_BEHIND (8 * RS_MIB)

bool rs_write_fully(int descriptor, const void *data, size_t size) {
    for (const char *rest = data; size;) {
        ssize_t written = write(descriptor, rest, size);
        if (written < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return false;
        rest += RS_MAX(written, 0);
        size -= (size_t)RS_MAX(written, 0);
    }
    return true;
}

bool rs_fail_to(const char *name, const char *action, recsep_error *error) {
    rs_error_set_system(error, errno, RECSEP_UNKNOWN, action);
    rs_error_locate(error, name, SIZE_MAX);
    return false;
}

static bool send(rs_stream *stream, rs_bytes bytes, recsep_error *error) {
    if (stream->callback)
        return stream->callback(stream->context, bytes.data, bytes.size) ||
               rs_fail(error, RECSEP_STOPPED, RECSEP_UNKNOWN, "a callback stopped the write");
    RS_TRY(rs_write_fully(stream->descriptor, bytes.data, bytes.size) ||
           rs_fail_to(stream->name, stream->action, error));
    stream->written += bytes.size;
    /* Starts the disk early, so that little is left for the final wait. */
    uint64_t behind = stream->written - stream->sent_to_disk;
    if (stream->will_be_synced && behind >= WRITE_BEHIND) {
        sync_file_range(stream->descriptor, (off_t)stream->sent_to_disk, (off_t)behind,
                        SYNC_FILE_RANGE_WRITE);
        stream->sent_to_disk = stream->written;
    }
    return true;
}

bool rs_stream_flush(rs_stream *stream, recsep_error *error) {
    rs_bytes bytes = rs_buffer_bytes(&stream->gathered);
    stream->gathered.size = 0;
    return !bytes.size || send(stream, bytes, error);
}

bool rs_stream_write(rs_stream *stream, rs_bytes bytes, recsep_error *error) {
    if (bytes.size >= SMALL_WRITE)
        return rs_stream_flush(stream, error) && send(stream, bytes, error);
    return rs_buffer_append(&stream->gathered, bytes.data, bytes.size, error) &&
           (stream->gathered.size < MOST_GATHERED || rs_stream_flush(stream, error));
}
