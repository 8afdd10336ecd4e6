/* A directory of part files. A part has a hidden name until it is whole, and _SUCCESS comes only
 * after every part is on the disk. Any failure ends the program. */
#ifndef CLI_PARTS_H
#define CLI_PARTS_H

#include "compress.h"

typedef struct parts {
    const char *path;
    int directory, file; /* `file` is -1 between parts */
    uint64_t finished;
    uint64_t size;             /* of the open part, before compression */
    uint64_t stored, flushing; /* and after */
    const codec *codec;
    size_t threads;
    char *waiting; /* up to a block for each thread */
    size_t waiting_size;
} parts;

#define MOST_PARTS 100000 /* with a sixth digit, names would sort out of order */

void parts_open(parts *self, const char *path, const codec *compression, size_t threads);
/* Starts a part if none is open. */
void parts_write(parts *self, const char *data, size_t size);
void parts_end_one(parts *self);
void parts_commit(parts *self);
void parts_abandon(parts *self);

#endif
