#include "source/identity.h"

#include "base/system_calls.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#define ZFS_MAGIC 0x2FC12FC1

static int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

/* FUSE, SMB, FAT and /proc may make inode numbers up afresh, and a server has its own clock. */
static bool is_reliable(const struct statfs *system) {
    static const uint32_t reliable[] = {EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                        OVERLAYFS_SUPER_MAGIC, TMPFS_MAGIC,     ZFS_MAGIC};
    for (size_t i = 0; i < RS_LENGTH(reliable); i++)
        if ((uint32_t)system->f_type == reliable[i])
            return true;
    return false;
}

int64_t rs_time_of_listing(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    const char *directory = dirname(copy);
    struct statfs system;
    struct stat status;
    struct timespec tick;
    clock_gettime(CLOCK_REALTIME_COARSE, &tick);
    if (statfs(directory, &system) != 0 || !is_reliable(&system) || stat(directory, &status) != 0)
        return 0;
    /* Files are stamped by the tick. One that was made in this tick has stamped its directory. */
    return RS_MAX(nanoseconds(tick) - 1, nanoseconds(status.st_ctim));
}

rs_identity rs_identity_of_status(const struct stat *status) {
    return (rs_identity){.known = S_ISREG(status->st_mode) ? RS_KNOWN_STATUS : RS_KNOWN_NOTHING,
                         .device = status->st_dev,
                         .inode = status->st_ino,
                         .size = (uint64_t)status->st_size,
                         .modified = nanoseconds(status->st_mtim),
                         .changed = nanoseconds(status->st_ctim)};
}

static size_t head_size(const rs_identity *identity) {
    return (size_t)RS_MIN(identity->size, RS_SAMPLE_SIZE);
}

static uint32_t checksum(const uint8_t *data, size_t size) {
    return (uint32_t)crc32(0, data, (uInt)size);
}

void rs_identity_add_head(rs_identity *identity, const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return;
    uint8_t head[RS_SAMPLE_SIZE];
    size_t size = head_size(identity);
    if (pread(descriptor, head, size, 0) == (ssize_t)size) {
        identity->known = RS_KNOWN_HEAD;
        identity->head_checksum = checksum(head, size);
    }
    close(descriptor);
}

static bool has_same_inode(const rs_identity *identity, const struct stat *status) {
    return status->st_ino == identity->inode &&
           (identity->known == RS_KNOWN_INODE || status->st_dev == identity->device);
}

bool rs_identity_is_untouched(const rs_identity *identity, const struct stat *status) {
    return has_same_inode(identity, status) && nanoseconds(status->st_ctim) == identity->changed &&
           (uint64_t)status->st_size == identity->size;
}

static bool is_replaced(const rs_identity *identity, int descriptor, const struct stat *status) {
    bool same_inode = has_same_inode(identity, status);
    if (same_inode && nanoseconds(status->st_ctim) <= identity->changed)
        return false;
    struct statx more = {0};
    rs_statx(descriptor, STATX_BTIME, &more);
    /* A new file often gets the inode of one that was just deleted. */
    if (same_inode)
        return more.stx_mask & STATX_BTIME &&
               nanoseconds((struct timespec){more.stx_btime.tv_sec, more.stx_btime.tv_nsec}) >
                   identity->changed;
    /* The entry of a file that is mounted, as in a container, has the inode underneath. */
    if (identity->known == RS_KNOWN_INODE)
        return !(more.stx_attributes & STATX_ATTR_MOUNT_ROOT);
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0 || is_reliable(&system))
        return true;
    return (uint64_t)status->st_size != identity->size ||
           (identity->size && nanoseconds(status->st_mtim) != identity->modified);
}

static bool is_rewritten(const rs_identity *identity, const struct stat *status, rs_bytes head) {
    if ((uint64_t)status->st_size < identity->size)
        return true;
    size_t size = head_size(identity);
    return identity->known == RS_KNOWN_HEAD &&
           (head.size < size || checksum(head.data, size) != identity->head_checksum);
}

bool rs_identity_check(const rs_identity *identity, int descriptor, const struct stat *status,
                       rs_bytes head, recsep_error *error) {
    if (identity->known == RS_KNOWN_NOTHING || rs_identity_is_untouched(identity, status))
        return true;
    if (is_replaced(identity, descriptor, status))
        return rs_fail_changed(error, 0,
                               "the file was replaced after it was listed; " RS_CHANGED_REMEDY);
    return !is_rewritten(identity, status, head) ||
           rs_fail_changed(error, 0,
                           "the file was rewritten after it was listed; " RS_CHANGED_REMEDY);
}
