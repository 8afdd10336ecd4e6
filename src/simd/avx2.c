#include "base/words.h"

#include <immintrin.h>

#define KERNEL rs_kernel_avx2
#define KERNEL_NAME "avx2"
#define VECTOR_SIZE 32
typedef __m256i vector;

RS_INLINE vector vector_load(const uint8_t *data) {
    return _mm256_loadu_si256((const vector *)data);
}

RS_INLINE vector vector_splat(uint8_t byte) {
    return _mm256_set1_epi8((char)byte);
}

RS_INLINE vector vector_and(vector a, vector b) {
    return _mm256_and_si256(a, b);
}

RS_INLINE vector vector_or(vector a, vector b) {
    return _mm256_or_si256(a, b);
}

RS_INLINE vector vector_minus(vector a, vector b) {
    return _mm256_sub_epi8(a, b);
}

RS_INLINE vector vector_equal(vector a, vector b) {
    return _mm256_cmpeq_epi8(a, b);
}

RS_INLINE vector vector_at_most(vector a, vector b) {
    return _mm256_cmpeq_epi8(_mm256_min_epu8(a, b), a);
}

RS_INLINE uint64_t top_bits(const vector *vectors) {
    return (uint32_t)_mm256_movemask_epi8(vectors[0]) |
           (uint64_t)(uint32_t)_mm256_movemask_epi8(vectors[1]) << 32;
}

#define HAS_PREFIX_XOR
RS_INLINE uint64_t prefix_xor(uint64_t mask) {
    __m128i product =
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)mask), _mm_set1_epi8(-1), 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
}

#define HAS_LOWEST_BIT
RS_INLINE uint32_t lowest_bit(uint64_t mask) {
    /* The intrinsic clears its result first, for the sake of CPUs that predate most with AVX2. */
    uint64_t place;
    __asm__("tzcnt %1, %0" : "=r"(place) : "r"(mask) : "cc");
    return (uint32_t)place;
}

#define HAS_SHUFFLE
typedef __m128i sixteen_bytes;

RS_INLINE sixteen_bytes shuffle(sixteen_bytes bytes, sixteen_bytes places) {
    return _mm_shuffle_epi8(bytes, places);
}

#define WORDS 4
typedef uint64_t words __attribute__((vector_size(VECTOR_SIZE)));

RS_INLINE words words_at(const uint8_t *const *texts, size_t offset) {
    return (words){rs_word_at(texts[0] + offset), rs_word_at(texts[1] + offset),
                   rs_word_at(texts[2] + offset), rs_word_at(texts[3] + offset)};
}

RS_INLINE words words_of(const uint32_t *sizes) {
    return (words)_mm256_cvtepu32_epi64(_mm_loadu_si128((const __m128i *)sizes));
}

RS_INLINE words words_below(words a, words b) {
    return (words)_mm256_cmpgt_epi64((vector)b, (vector)a);
}

RS_INLINE words words_zero(words a) {
    return (words)(a == 0);
}

RS_INLINE words words_up(words a, words count) {
    return (words)_mm256_sllv_epi64((vector)a, (vector)count);
}

RS_INLINE words words_down(words a, words count) {
    return (words)_mm256_srlv_epi64((vector)a, (vector)count);
}

RS_INLINE words words_byte_sum(words a) {
    return (words)_mm256_sad_epu8((vector)a, _mm256_setzero_si256());
}

RS_INLINE words words_times(words a, uint32_t factor) {
    return (words)_mm256_mul_epu32((vector)a, _mm256_set1_epi64x(factor));
}

RS_INLINE words words_add_up(words digits) {
    vector pairs = _mm256_maddubs_epi16((vector)digits, _mm256_set1_epi16(1 << 8 | 10));
    words fours = (words)_mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    return words_times(fours, 10000) + (fours >> 32);
}

RS_INLINE unsigned words_bits(words a) {
    return (unsigned)_mm256_movemask_pd((__m256d)a);
}

#include "simd/kernel_body.h"
