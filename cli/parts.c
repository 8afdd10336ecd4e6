#include "parts.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNFINISHED "._unfinished"
#define MOST_THREADS 16
#define WRITE_BEHIND (8 << 20)

void parts_abandon(parts *self) {
    if (self->file >= 0)
        unlinkat(self->directory, UNFINISHED, 0);
    free(self->waiting);
}

static void check(parts *self, bool ok, const char *action) {
    int number = errno;
    if (ok)
        return;
    parts_abandon(self);
    die("%s: cannot %s: %s", self->path, action, strerror(number));
}

static void make_directories(const char *path) {
    char *copy = memcpy(grow(NULL, strlen(path) + 1), path, strlen(path) + 1);
    for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(copy, 0777); /* a failure that matters shows at the last one */
    }
    free(copy);
}

void parts_open(parts *self, const char *path, const codec *compression, size_t threads) {
    *self = (parts){
        .path = path, .file = -1, .codec = compression, .threads = MIN(threads, MOST_THREADS)};
    make_directories(path);
    check(self, mkdir(path, 0777) == 0 || errno == EEXIST, "make the directory");
    DIR *listing = opendir(path);
    if (!listing)
        die("%s: cannot list the directory: %s", path, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            die("%s: the directory is not empty; choose a new one, so that old and new parts "
                "cannot mix",
                path);
    closedir(listing);
    check(self, (self->directory = open(path, O_RDONLY | O_DIRECTORY)) >= 0, "open the directory");
    if (compression)
        self->waiting = grow(NULL, self->threads * compression->block_size);
}

static void store(parts *self, const char *data, size_t size) {
    check(self, write_all(self->file, data, size), "write a part");
    self->stored += size;
    /* Starts the disk early, so that little is left for the final wait. */
    if (self->stored - self->flushing >= WRITE_BEHIND) {
        sync_file_range(self->file, (off_t)self->flushing, (off_t)(self->stored - self->flushing),
                        SYNC_FILE_RANGE_WRITE);
        self->flushing = self->stored;
    }
}

typedef struct block {
    const codec *codec;
    const char *in;
    char *out;
    size_t size;
    pthread_t thread;
    bool threaded;
} block;

static void *compress_block(void *argument) {
    block *one = argument;
    one->size = one->codec->compress(one->out, compressed_bound(one->size), one->in, one->size);
    return NULL;
}

static void store_waiting(parts *self) {
    block blocks[MOST_THREADS];
    size_t each = self->codec->block_size;
    size_t count = MAX((self->waiting_size + each - 1) / each, 1);
    for (size_t i = count; i--;) {
        size_t size = MIN(self->waiting_size - i * each, each);
        blocks[i] = (block){.codec = self->codec,
                            .in = self->waiting + i * each,
                            .out = grow(NULL, compressed_bound(size)),
                            .size = size};
        blocks[i].threaded =
            i && pthread_create(&blocks[i].thread, NULL, compress_block, &blocks[i]) == 0;
        if (!blocks[i].threaded)
            compress_block(&blocks[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (blocks[i].threaded)
            pthread_join(blocks[i].thread, NULL);
    for (size_t i = 0; i < count; i++) {
        errno = ENOMEM;
        check(self, blocks[i].size, "compress a part");
        store(self, blocks[i].out, blocks[i].size);
        free(blocks[i].out);
    }
    self->waiting_size = 0;
}

void parts_write(parts *self, const char *data, size_t size) {
    if (self->file < 0) {
        if (self->finished == MOST_PARTS)
            die("%s: that makes more than %d parts; make them larger", self->path, MOST_PARTS);
        self->file = openat(self->directory, UNFINISHED, O_WRONLY | O_CREAT | O_EXCL, 0666);
        check(self, self->file >= 0, "create a part");
    }
    self->size += size;
    if (!self->codec) {
        store(self, data, size);
        return;
    }
    size_t capacity = self->threads * self->codec->block_size;
    for (size_t step; size; data += step, size -= step) {
        step = MIN(size, capacity - self->waiting_size);
        memcpy(self->waiting + self->waiting_size, data, step);
        self->waiting_size += step;
        if (self->waiting_size == capacity)
            store_waiting(self);
    }
}

static const char *part_name(const parts *self, uint64_t number, char name[static 48]) {
    snprintf(name, 48, "part-%05" PRIu64 "%s", number, self->codec ? self->codec->extension : "");
    return name;
}

void parts_end_one(parts *self) {
    char name[48];
    if (self->file < 0)
        return;
    if (self->codec && (self->waiting_size || !self->stored))
        store_waiting(self);
    check(self, close(self->file) == 0, "write a part");
    check(self,
          renameat(self->directory, UNFINISHED, self->directory,
                   part_name(self, self->finished++, name)) == 0,
          "name a part");
    self->file = -1;
    self->size = self->stored = self->flushing = 0;
}

static void sync_to_disk(parts *self, int descriptor) {
    check(self, descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL),
          "write to the disk");
}

void parts_commit(parts *self) {
    char name[48];
    parts_end_one(self);
    for (uint64_t number = 0; number < self->finished; number++) {
        int file = openat(self->directory, part_name(self, number, name), O_RDONLY);
        sync_to_disk(self, file);
        close(file);
    }
    sync_to_disk(self, self->directory);
    int marker = openat(self->directory, "_SUCCESS", O_WRONLY | O_CREAT | O_EXCL, 0666);
    check(self, marker >= 0 && close(marker) == 0, "create _SUCCESS");
    close(self->directory);
    free(self->waiting);
}
