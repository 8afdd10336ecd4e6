/* One file being read. The scheduler calls these without its lock: one feed at a time and one
 * confirm at a time, each in order, and scans at will. */
#ifndef RS_LANE_H
#define RS_LANE_H

#include "engine/advice.h"
#include "engine/stitch.h"
#include "range/serial_reader.h"

typedef struct rs_lane {
    const rs_plan *plan;
    const rs_input *input;
    size_t file;
    unsigned codec_threads;
    rs_track track;
    rs_stitcher stitcher;
    rs_adviser adviser;
    bool source_open, track_open, owns_nothing;
    size_t first_size; /* the default size, while it is still growing */
    size_t tail_size;  /* of the next piece past the range's end */
    int64_t decoded;   /* the offset after the last piece confirmed, if nothing is converted */
    atomic_bool converting;

    /* The rest is the scheduler's, under its lock. */
    struct rs_lane *next, *next_active;
    rs_job *first, *last;
    rs_job *unconfirmed;
    rs_job *held; /* the first confirmed job that may hold the footer */
    size_t jobs_under_way, weight;
    uint64_t records, bytes_reported;
    bool feeding, confirming, fed_all, ended, retired;
    bool may_wait, instant, compressed, past_range;
} rs_lane;

void rs_lane_init(rs_lane *lane, const rs_plan *plan, const rs_input *input, size_t file,
                  unsigned codec_threads);

/* Fills the job's piece. Returns false, with the job untouched, if all it did was to find that the
 * file is a stream, whose reading may wait. */
bool rs_lane_feed(rs_lane *lane, rs_job *job, rs_tools *tools);
void rs_lane_scan(rs_lane *lane, rs_job *job, rs_tools *tools);
void rs_lane_confirm(rs_lane *lane, rs_job *job, rs_tools *tools);

/* Whether further pieces serve only to finish the range's last record. Not during a feed. */
bool rs_lane_is_past_range(const rs_lane *lane);

/* Leaves what the warnings need. It may be called twice. */
void rs_lane_close(rs_lane *lane);

#endif
