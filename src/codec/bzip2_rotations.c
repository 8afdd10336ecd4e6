/* Each row gives a byte, and leads to the row of the byte before. The rows outgrow the near caches,
 * so one walk through them would wait at every step. Instead many lanes walk side by side, each
 * from one marked row to the next that it meets, and the fragments are joined afterwards.
 *
 * Whatever the bytes, exactly one row leads to each. So no two lanes meet, and every walk ends. */
#include "codec/bzip2_rotations.h"

#define LANES 32
#define MARK_SPACING 1024
/* The bytes that a lane is given at a time: an odd number of cache lines, to spread the lanes over
 * the cache's sets. */
#define STRIP ((size_t)31 * 64)

typedef struct fragment {
    uint32_t start, end; /* in the strips */
    uint32_t before;     /* in the text */
} fragment;

typedef struct lane {
    uint32_t row, fragment;
    uint8_t *strip;
} lane;

typedef struct walk {
    const uint32_t *rows;
    uint32_t starts[256]; /* the first row that begins with each byte */
    uint32_t first_mark;
    uint32_t marks, marks_begun;
    fragment *fragments; /* one from each mark, and then those that went on in a new strip */
    uint8_t *strips;
} walk;

RS_INLINE uint32_t step(const uint32_t *rows, const uint32_t *starts, uint32_t row, uint8_t *out) {
    uint32_t entry = rows[row];
    *out = (uint8_t)entry;
    return starts[entry & 0xFF] + (entry >> 8);
}

static void begin_at_mark(walk *self, lane *one, size_t left) {
    one->fragment = self->marks_begun++;
    one->row = one->fragment * MARK_SPACING + self->first_mark;
    self->fragments[one->fragment].end = (uint32_t)(one->strip + left - self->strips);
    __builtin_prefetch(&self->rows[one->row]);
}

static void end_fragment(walk *self, const lane *one, size_t left, uint32_t before) {
    self->fragments[one->fragment].start = (uint32_t)(one->strip + left - self->strips);
    self->fragments[one->fragment].before = before;
}

/* Returns the end of the lanes that are still walking. */
static lane *fill_strips(walk *self, lane *lanes, lane *end) {
    const uint32_t *rows = self->rows;
    uint32_t first_mark = self->first_mark;
    for (size_t left = STRIP; left-- && end > lanes;) {
        for (lane *one = end; one-- > lanes;) {
            uint32_t row = one->row = step(rows, self->starts, one->row, one->strip + left);
            __builtin_prefetch(&rows[row]);
            if (__builtin_expect(row % MARK_SPACING != first_mark, true))
                continue;
            end_fragment(self, one, left, row / MARK_SPACING);
            if (self->marks_begun < self->marks)
                begin_at_mark(self, one, left);
            else
                *one = *--end;
        }
    }
    return end;
}

static void walk_from_each_mark(walk *self) {
    lane lanes[LANES];
    lane *end = lanes + RS_MIN(self->marks, LANES);
    uint8_t *unused = self->strips;
    for (lane *one = lanes; one < end; one++, unused += STRIP) {
        one->strip = unused;
        begin_at_mark(self, one, STRIP);
    }
    for (uint32_t fragments = self->marks; (end = fill_strips(self, lanes, end)) > lanes;) {
        for (lane *one = lanes; one < end; one++) {
            end_fragment(self, one, 0, fragments);
            one->fragment = fragments++;
            one->strip = unused;
            unused += STRIP;
            self->fragments[one->fragment].end = (uint32_t)(unused - self->strips);
        }
    }
}

/* In periodic text, the walk is back at the origin after one period. */
static void join(const walk *self, uint32_t last, uint8_t *text, size_t count) {
    size_t left = count;
    uint32_t index = last;
    do {
        const fragment *one = &self->fragments[index];
        left -= one->end - one->start;
        memcpy(text + left, self->strips + one->start, one->end - one->start);
        index = one->before;
    } while (index != last);
    if (left)
        memmove(text, text + left, count - left);
    for (size_t done = count - left; done < count; done *= 2)
        memcpy(text + done, text, RS_MIN(done, count - done));
}

bool rs_bzip2_restore(const rs_bzip2_symbols *block, size_t count, size_t origin,
                      rs_buffer *scratch, recsep_error *error) {
    walk self = {.rows = block->rows, .first_mark = origin % MARK_SPACING};
    for (uint32_t byte = 0, start = 0; byte < 256; start += block->next_rows[byte++] >> 8)
        self.starts[byte] = start;
    self.marks = (uint32_t)((count - 1 - self.first_mark) / MARK_SPACING + 1);
    /* A lane fills each of its strips but the last. */
    size_t strips = count / STRIP + RS_MIN(self.marks, LANES);
    size_t list_size = (self.marks + strips) * sizeof(fragment);
    RS_TRY(rs_buffer_reset(scratch, strips * STRIP + list_size, error));
    self.strips = scratch->data;
    self.fragments = (fragment *)(scratch->data + strips * STRIP);
    walk_from_each_mark(&self);
    join(&self, (uint32_t)(origin / MARK_SPACING), (uint8_t *)block->rows, count);
    return true;
}
