/* One member of an archive, as an input of its own. */
#ifndef RS_MEMBER_H
#define RS_MEMBER_H

#include "archive/unpacker.h"

typedef struct rs_member {
    /* Batches point at its names, so it lasts until the last of them is released. */
    atomic_size_t users;
    rs_input input;

    /* The archive's to set. */
    rs_entry entry; /* less the name */
    const rs_source *origin;
    const struct rs_member *outer; /* the archive, if that is a member too */
    rs_feed *feed;                 /* the archive's, if it has one */
    rs_unpacker *unpacker;         /* the archive's; NULL if the entry is from a zip's directory */
    bool may_wait;                 /* for a pipe's writer */
    bool must_be_archive;

    /* It has the archive's turn: no later member can be listed until this one has been read. */
    bool borrows;

    /* The rest is its own. */
    enum { RS_IN_PLACE, RS_UNPACKED } way;
    bool is_prepared, is_framed, owns_unpacker;
    uint64_t start, stored_size; /* in the origin, if it is in place */
    rs_buffer held;              /* its first bytes */
    bool is_all_held;
    bool owes_checksum;
    uint32_t crc;
    recsep_error *fault; /* that follows the bytes which have been read */
} rs_member;

/* For the thread that lists it. Where the archive can be read only in order, or only by one thread,
 * a small member is copied now, so that any thread can decode it. */
bool rs_member_detach(rs_member *member, recsep_error *error);

/* Close the member even if this fails; and do that before its archive. */
bool rs_member_open(rs_member *member, rs_source *source, recsep_error *error);
void rs_member_close(rs_member *member);

/* Mends what a decoder said of the member's stored bytes. It takes NULL. */
void rs_member_restate(const rs_member *member, recsep_error *error);

/* The stored byte of the outermost archive that one of the open member's stands for. */
uint64_t rs_member_progress(const rs_member *member, uint64_t position);

/* Both take NULL. */
rs_member *rs_member_share(rs_member *member);
void rs_member_release(rs_member *member);

#endif
