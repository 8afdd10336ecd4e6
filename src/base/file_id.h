/* Tells a batch's file from the one before. An archive's members are files too. */
#ifndef RS_FILE_ID_H
#define RS_FILE_ID_H

#include "base/common.h"

typedef struct rs_file_id {
    size_t file;
    uint64_t member;
} rs_file_id;

#define RS_NO_FILE ((rs_file_id){SIZE_MAX, 0})

static inline rs_file_id rs_file_of(const recsep_batch *batch) {
    return (rs_file_id){batch->file, batch->member};
}

static inline bool rs_is_of_file(const recsep_batch *batch, rs_file_id id) {
    return batch->file == id.file && batch->member == id.member;
}

#endif
