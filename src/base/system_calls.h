/* Calls that Linux has long had, and that musl wraps only in its newest releases. */
#ifndef RS_SYSTEM_CALLS_H
#define RS_SYSTEM_CALLS_H

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#ifndef STATX_BTIME
#include <linux/stat.h>
#endif
#ifndef STATX_ATTR_MOUNT_ROOT
#define STATX_ATTR_MOUNT_ROOT 0x2000
#endif
#ifndef RENAME_NOREPLACE
#define RENAME_NOREPLACE 1
#endif
#ifndef RWF_NOWAIT
#define RWF_NOWAIT 8
#endif

static inline long rs_statx(int descriptor, unsigned wanted, struct statx *status) {
    return syscall(SYS_statx, descriptor, "", AT_EMPTY_PATH, wanted, status);
}

static inline long rs_rename_unless_taken(int directory, const char *from, const char *to) {
    return syscall(SYS_renameat2, directory, from, directory, to, RENAME_NOREPLACE);
}

/* Fails with EAGAIN unless the bytes are in the cache. */
static inline long rs_read_without_waiting(int descriptor, struct iovec to, off_t offset) {
    return syscall(SYS_preadv2, descriptor, &to, 1L, offset, 0L, RWF_NOWAIT);
}

#endif
