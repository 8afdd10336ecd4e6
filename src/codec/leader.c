#include "codec/leader.h"

#include <zlib.h>

/* A slice is to give this many pieces of the usual size. Each costs a search for its first block,
 * so it should hold many blocks; but its symbols should stay in the cache. */
#define PIECES_PER_SLICE 10
#define MOST_SLICE_TEXT (RS_SLICE_SYMBOLS * 5 / 8)
#define LARGEST_SLICE RS_MIB
#define SMALLEST_SLICE (4 * RS_KIB)
#define USUAL_BLOCK (64 * RS_KIB)
/* Text that expands more is inflated as fast as it would be filled in. */
#define HIGHEST_RATIO 32
#define LONGEST_PAUSE 6 /* as a power of two, in slices */

#define GZIP_TRAILER 8
#define ZLIB_TRAILER 4

static uint32_t empty_sum(bool gzip) {
    return gzip ? 0 : 1;
}

void rs_leader_close(rs_leader *leader) {
    if (leader->pool)
        rs_slice_pool_leave(leader->pool, leader);
    rs_inflater_free(leader->inflater);
}

bool rs_leader_begin(rs_leader *leader, bool gzip, recsep_error *error) {
    if (!leader->inflater && !(leader->inflater = rs_inflater_new()))
        return rs_fail_memory(error);
    leader->gzip = gzip;
    leader->reads = RS_WHOLE_MEMBER;
    rs_inflater_begin(leader->inflater, gzip);
    return true;
}

/* ---- Offering ---- */

/* In stored bytes; 0 if the text is not worth guessing. */
static size_t slice_size(rs_leader *leader, uint64_t position, size_t piece_size) {
    uint64_t stored = position - leader->recent_from;
    uint64_t text = leader->recent_text;
    uint64_t wanted = RS_MIN(piece_size * PIECES_PER_SLICE, MOST_SLICE_TEXT);
    if (text > 4 * wanted) {
        leader->recent_text /= 2;
        leader->recent_from += stored / 2;
    }
    if (text > stored * HIGHEST_RATIO)
        return 0;
    return (size_t)RS_MAX(RS_MIN(wanted * stored / (text + 1), LARGEST_SLICE), SMALLEST_SLICE);
}

/* Unless any thread may read the source, the slice gets a copy of bytes that have arrived. */
static bool supply(rs_slice *slice, rs_read_buffer *input) {
    const rs_source *source = input->source;
    bool shared = rs_source_is_shared(source);
    size_t skipped = (size_t)(slice->offset - input->offset);
    if (!shared)
        rs_read_buffer_look_ahead(input, skipped + slice->reach);
    uint64_t end = shared ? source->size : input->offset + input->size;
    RS_TRY(slice->offset + (shared || input->ended ? slice->size / 2 : slice->reach) <= end);
    slice->reach = (size_t)RS_MIN(slice->reach, end - slice->offset);
    slice->source = shared ? source : NULL;
    recsep_error ignored;
    return shared ||
           (rs_buffer_reserve(&slice->stored, slice->reach + RS_INFLATE_IN_SLACK, &ignored) &&
            rs_buffer_append(&slice->stored, input->data + skipped, slice->reach, &ignored));
}

static void offer_slices(rs_leader *leader, rs_decoder *decoder, size_t piece_size) {
    rs_read_buffer *input = &decoder->input;
    uint64_t position = input->offset + (leader->given ? leader->first->size : 0);
    size_t size = slice_size(leader, input->offset, piece_size);
    leader->pool = decoder->slices;
    leader->next_offer = RS_MAX(leader->next_offer, position + size / 2);
    uint64_t horizon = position + leader->pool->most * size;
    for (rs_slice *slice;
         leader->next_offer < horizon && (slice = rs_slice_take(leader->pool, leader));) {
        slice->offset = leader->next_offer;
        slice->size = size;
        slice->reach = size + RS_MAX(size / 4, USUAL_BLOCK);
        if (!supply(slice, input)) {
            rs_slice_give_up(slice);
            return;
        }
        *(leader->first ? &leader->last->next_of_owner : &leader->first) = slice;
        leader->last = slice;
        leader->next_offer += size;
        rs_slice_offer(slice);
    }
}

static void drop_first(rs_leader *leader) {
    rs_slice *slice = leader->first;
    leader->first = slice->next_of_owner;
    leader->given = 0;
    rs_slice_give_up(slice);
}

/* Input that defeats the guesses is left alone for longer and longer. */
static void refuse_first(rs_leader *leader) {
    if (leader->first->finished) {
        leader->misses = RS_MIN(leader->misses + 1, LONGEST_PAUSE);
        leader->next_offer += (leader->first->size << leader->misses) / 4;
    }
    drop_first(leader);
}

/* ---- Confirming ---- */

/* The stored position at which the library must stop, if the slice's guess is to be confirmed. */
static uint64_t stop_for(const rs_slice *slice) {
    uint32_t bit = slice->first_bit;
    return slice->offset + (bit == RS_NO_BLOCK ? 0 : (bit + 7) / 8);
}

static bool confirm_first(rs_leader *leader, uint64_t position, uint64_t member_text) {
    rs_slice *slice = leader->first;
    rs_slice_progress progress = slice->progress;
    unsigned spare_bits;
    RS_TRY(progress.bit && rs_inflater_is_between_blocks(leader->inflater, &spare_bits) &&
           position * 8 - spare_bits == slice->offset * 8 + slice->first_bit);
    rs_inflater_window(leader->inflater, slice->meanings + RS_FIRST_UNKNOWN);
    if (leader->reads == RS_WHOLE_MEMBER)
        leader->sum =
            (rs_piece_sum){.value = rs_inflater_sum(leader->inflater), .size = member_text};
    leader->reads = RS_BARE_BLOCKS;
    leader->given = RS_WINDOW_SIZE;
    leader->misses = 0;
    return true;
}

static void resume_after_first(rs_leader *leader, rs_read_buffer *input, rs_slice_progress end) {
    const rs_slice *slice = leader->first;
    uint8_t window[RS_WINDOW_SIZE];
    rs_slice_fill_in(slice, end.symbols - RS_WINDOW_SIZE, RS_WINDOW_SIZE, window);
    size_t bytes = (end.bit + 7) / 8;
    rs_inflater_resume(leader->inflater, window, slice->stored.data[bytes - 1], -end.bit % 8);
    rs_read_buffer_skip_to(input, slice->offset + bytes);
    drop_first(leader);
}

/* Returns false, and goes back to the library, once all that has been guessed so far is given. */
static bool give_symbols(rs_leader *leader, rs_decoder *decoder, rs_piece *piece, size_t size) {
    rs_slice *slice = leader->first;
    rs_slice_progress progress = slice->progress;
    if (leader->given == progress.symbols) {
        resume_after_first(leader, &decoder->input, progress);
        decoder->starved = false;
        return false;
    }
    size = RS_MIN(size, progress.symbols - leader->given);
    slice->users++;
    piece->form = RS_PIECE_PACKED;
    piece->slice = slice;
    piece->first_symbol = leader->given;
    piece->expected_size = size;
    piece->sum = (rs_piece_sum){.is_crc = leader->gzip, .size = size};
    leader->given += size;
    leader->recent_text += size;
    decoder->member_text += size;
    return true;
}

bool rs_leader_next(rs_leader *leader, rs_decoder *decoder, rs_piece *piece, size_t size,
                    recsep_error *error) {
    if (decoder->slices && !decoder->splittable && decoder->member_text >= RS_CHECKSUM_REACH)
        offer_slices(leader, decoder, size);
    if (leader->given && give_symbols(leader, decoder, piece, size))
        return true;
    leader->sum = (rs_piece_sum){.value = empty_sum(leader->gzip)};
    RS_TRY(rs_members_next(decoder, piece, size, error));
    leader->recent_text += piece->size;
    piece->sum = leader->sum;
    return true;
}

/* ---- Inflating ---- */

static bool inflate_some(rs_leader *leader, const rs_decoder *decoder, rs_flow *flow,
                         recsep_error *error) {
    const char *fault = rs_inflater_step(leader->inflater, flow, false);
    if (fault)
        return rs_fail_corrupt(error, decoder->codec, decoder->input.offset + flow->read, fault);
    if (leader->reads == RS_BARE_BLOCKS) {
        leader->sum.value = rs_checksum(leader->gzip, leader->sum.value, flow->out, flow->written);
        leader->sum.size += flow->written;
        leader->reads = flow->member_ended ? RS_TRAILER : RS_BARE_BLOCKS;
    }
    return true;
}

static bool read_trailer(rs_leader *leader, const rs_decoder *decoder, rs_flow *flow,
                         recsep_error *error) {
    size_t size = leader->gzip ? GZIP_TRAILER : ZLIB_TRAILER;
    flow->member_ended = flow->in_size - flow->read + flow->given_back >= size;
    if (!flow->member_ended)
        return true;
    const uint8_t *trailer = flow->in + flow->read - flow->given_back;
    uint32_t stated = (uint32_t)rs_little_endian(trailer, 4);
    leader->sum.ends_member = true;
    leader->sum.stated = leader->gzip ? stated : __builtin_bswap32(stated);
    flow->read += size;
    return !leader->gzip ||
           rs_little_endian(trailer + 4, 4) == (uint32_t)(decoder->member_text + flow->written) ||
           rs_fail_corrupt(error, decoder->codec, decoder->input.offset + flow->read,
                           "wrong checksum");
}

/* Inflates up to the first slice's stop, and there confirms or refuses it. A step that neither
 * reads nor writes would seem to lack input, so it then goes on to the next stop. */
bool rs_leader_step(rs_leader *leader, rs_decoder *decoder, rs_flow *flow, recsep_error *error) {
    uint64_t position = decoder->input.offset;
    size_t at_hand = flow->in_size;
    while (leader->reads != RS_TRAILER) {
        while (leader->first && stop_for(leader->first) < position)
            refuse_first(leader);
        bool may_stop = leader->first && decoder->member_text >= RS_CHECKSUM_REACH;
        uint64_t stop = may_stop ? RS_MAX(stop_for(leader->first), position) : UINT64_MAX;
        flow->in_size = (size_t)RS_MIN(at_hand, stop - position);
        RS_TRY(inflate_some(leader, decoder, flow, error));
        flow->in_size = at_hand;
        if (!may_stop || position + flow->read < stop || flow->written == flow->out_size ||
            flow->member_ended)
            break;
        /* The stop has moved on if the guess found its first block meanwhile. */
        if (stop_for(leader->first) <= stop) {
            flow->ends_piece = confirm_first(leader, stop, decoder->member_text + flow->written);
            if (!flow->ends_piece)
                refuse_first(leader);
        }
        if (flow->ends_piece || flow->read || flow->written)
            break;
    }
    return leader->reads != RS_TRAILER || read_trailer(leader, decoder, flow, error);
}

/* ---- Filling in, and checking ---- */

bool rs_leader_unpack(rs_piece *piece, recsep_error *error) {
    bool ok = rs_piece_reserve(piece, piece->expected_size, error);
    if (ok) {
        bool gzip = piece->sum.is_crc;
        rs_slice_fill_in(piece->slice, piece->first_symbol, piece->expected_size,
                         rs_piece_end(piece));
        piece->size = piece->expected_size;
        piece->sum.value = rs_checksum(gzip, empty_sum(gzip), piece->data, piece->size);
    }
    piece->slice->users--;
    return ok;
}

bool rs_leader_check(rs_leader *leader, const rs_decoder *decoder, const rs_piece *piece,
                     recsep_error *error) {
    const rs_piece_sum *sum = &piece->sum;
    leader->joined = !leader->has_joined
                         ? sum->value
                         : (uint32_t)(decoder->codec == &rs_gzip ? crc32_combine : adler32_combine)(
                               leader->joined, sum->value, (z_off_t)sum->size);
    leader->has_joined = !sum->ends_member;
    return !sum->ends_member || leader->joined == sum->stated ||
           rs_fail_corrupt(error, decoder->codec, piece->stored_end, "wrong checksum");
}
