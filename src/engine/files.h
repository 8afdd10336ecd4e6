/* The scheduler's files, in order: the inputs, with each archive's members put before it as they
 * are listed. All of it needs the lock. */
#ifndef RS_FILES_H
#define RS_FILES_H

#include "engine/scheduler.h"

/* These two are false when out of memory. The second takes over the member either way. */
bool rs_files_add_input(rs_scheduler *s);
bool rs_files_add_member(rs_scheduler *s, rs_file_queue *archive, rs_member *member);

/* For when an archive has begun to list its members. */
void rs_files_note_listing(rs_scheduler *s);

/* For when a file's last piece, or its fault, has been fetched. */
void rs_files_note_fetched(rs_scheduler *s, rs_file_queue *file);

/* Closes the file if it needs no more text, and then any archive that only waited for it. */
bool rs_files_close_if_ended(rs_scheduler *s, rs_file_queue *file);

/* The first file must be closed, and have no jobs. */
void rs_files_drop_first(rs_scheduler *s);

/* Whether no file comes before it but its own members. */
bool rs_is_at_front(const rs_scheduler *s, const rs_file_queue *file);

#endif
