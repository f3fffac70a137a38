/* The fields of a line of text, and the plain decimals among them. Both may read 64 bytes past
 * either end of the line. */
#pragma once

#include "kernels/vector.h"

#if defined(NMC_KERNELS_AVX2) || defined(NMC_KERNELS_AVX512)
#include <immintrin.h>

#define TEXT_WINDOW 32
#define TEXT_MAX_POWER 21

INLINE __m256i text_load(const void *at)
{
    return _mm256_loadu_si256((const __m256i *)at);
}

INLINE uint32_t text_match(__m256i a, __m256i b)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b));
}

static size_t find_fields(int32_t *ends, size_t most, const char *text, size_t length,
                          char separator)
{
    const __m256i wanted = _mm256_set1_epi8(separator);
    size_t count = 0;
    for (size_t at = 0; at < length && count <= most; at += 64) {
        uint64_t found = text_match(text_load(text + at), wanted) |
                         (uint64_t)text_match(text_load(text + at + 32), wanted) << 32;
        if (length - at < 64)
            found &= ((uint64_t)1 << (length - at)) - 1;
        int32_t *out = ends + count;
        count += __builtin_popcountll(found);
        /* Writing a few too many costs less than a branch that is hard to predict. */
        do {
            for (int i = 0; i < 6; i++, found &= found - 1)
                *out++ = (int32_t)at + __builtin_ctzll(found | (uint64_t)1 << 63);
        } while (found);
    }
    ends[count] = (int32_t)length;
    return count + 1;
}

/* The nearest double. Past 2^53 the quotient is corrected by its exact remainder; that errs by less
 * than 2^-51 units in the last place, and m / 10^21 is a tie or 2^-50 of a unit from one. */
INLINE double text_divide(int64_t mantissa, size_t n_digits, size_t power)
{
    static const double powers[TEXT_MAX_POWER + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10,
        1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21};
    const double high = (double)mantissa;
    const double quotient = high / powers[power];
    if (n_digits <= 15)
        return quotient;
    const double rest = fma(-quotient, powers[power], high) + (double)(mantissa - (int64_t)high);
    return quotient + rest / powers[power];
}

/* An ending such as e-07, as printf() writes it. */
INLINE int text_exponent(const char *end, int *exponent)
{
    const unsigned tens = (unsigned)(end[-2] - '0');
    const unsigned ones = (unsigned)(end[-1] - '0');
    *exponent = (int)(10 * tens + ones) * (end[-3] == '-' ? -1 : 1);
    return (end[-3] == '-' || end[-3] == '+') && tens < 10 && ones < 10;
}

/* The field's last 32 bytes are one vector. Those before the mark move up one place, over it, and
 * three multiply-adds turn the digits into four numbers of eight. */
INLINE int text_decimal(const char *start, const char *end, __m256i mark, double *value)
{
    static const int64_t leading[8] = {-1, -1, -1, -1}; /* 32 bytes of ones, then of zeros */
    const int negative = *start == '-';
    int exponent = 0;
    if (__builtin_expect((end[-4] | 32) == 'e', 0) && end - start > 4) {
        if (!text_exponent(end, &exponent))
            return 0;
        end -= 4;
    }
    const size_t length = (size_t)(end - start) - negative;
    if (length - 1 >= TEXT_WINDOW - 1)
        return 0;
    const __m256i zeros = _mm256_set1_epi8('0');
    const __m256i bytes = text_load(end - TEXT_WINDOW);
    const __m256i figures = _mm256_sub_epi8(bytes, zeros);
    const uint32_t inside = ~(uint32_t)0 << (TEXT_WINDOW - length);
    const uint32_t marks = text_match(bytes, mark) & inside;
    const uint32_t digits = text_match(_mm256_min_epu8(figures, _mm256_set1_epi8(9)), figures);
    const size_t has_mark = marks != 0;
    const size_t moved = (size_t)(__builtin_ctz(marks | (uint32_t)1 << 31) + 1) & -has_mark;
    const size_t n_digits = length - has_mark;
    const size_t power = ((TEXT_WINDOW - moved) & -has_mark) - (size_t)exponent;

    __m256i sums =
        _mm256_blendv_epi8(figures, _mm256_sub_epi8(text_load(end - TEXT_WINDOW - 1), zeros),
                           text_load((const char *)leading + TEXT_WINDOW - moved));
    sums = _mm256_andnot_si256(text_load((const char *)leading + n_digits), sums);
    sums = _mm256_maddubs_epi16(sums, _mm256_set1_epi16(1 << 8 | 10));
    sums = _mm256_madd_epi16(sums, _mm256_set1_epi32(1 << 16 | 100));
    sums = _mm256_madd_epi16(_mm256_packus_epi32(sums, sums), _mm256_set1_epi32(1 << 16 | 10000));
    const uint64_t top = (uint64_t)_mm256_extract_epi64(sums, 0);
    const uint64_t low = (uint64_t)_mm256_extract_epi64(sums, 2);
    /* The mantissa must stay below 2^63, which is 922.3 * 10^16. */
    if ((inside & ~digits) != marks || (marks & (marks - 1)) || n_digits == 0 || (uint32_t)top ||
        top >> 32 >= 922 || power > TEXT_MAX_POWER)
        return 0;
    const uint64_t mantissa = ((top >> 32) * 100000000 + (uint32_t)low) * 100000000 + (low >> 32);
    static const double signs[2] = {1, -1};
    *value = signs[negative] * text_divide((int64_t)mantissa, n_digits, power);
    return 1;
}

INLINE __m256i text_less_one(__m256i lanes)
{
    return _mm256_sub_epi64(lanes, _mm256_set1_epi64x(1));
}

INLINE __m256i text_gather(const char *text, const int32_t *offsets)
{
    int64_t words[4];
    for (int i = 0; i < 4; i++)
        __builtin_memcpy(&words[i], text + offsets[i], sizeof *words);
    return _mm256_set_epi64x(words[3], words[2], words[1], words[0]);
}

/* The same for four fields at once, one in each lane, if each has at most 8 bytes after its sign.
 */
INLINE int text_short_decimals(const char *text, const int32_t *ends, __m256i mark, double *values)
{
    const __m256i none = _mm256_setzero_si256();
    const __m128i spans = _mm_sub_epi32(_mm_loadu_si128((const __m128i *)ends),
                                        _mm_loadu_si128((const __m128i *)(ends - 1)));
    if (_mm_movemask_epi8(_mm_cmpgt_epi32(spans, _mm_set1_epi32(10))))
        return 0;
    const __m256i bytes = text_gather(text - 8, ends);
    const __m256i negative = _mm256_cmpeq_epi64(text_gather(text + 1, ends - 1) & 255, none + '-');
    const __m256i spare = 9 - _mm256_cvtepi32_epi64(spans) - negative; /* bytes */
    const __m256i inside = _mm256_sllv_epi64(~none, _mm256_slli_epi64(spare, 3));
    const __m256i marks = _mm256_cmpeq_epi8(bytes, mark) & inside;
    const __m256i figures = (bytes ^ _mm256_set1_epi8('0')) & inside & ~marks;
    const __m256i has_mark = ~_mm256_cmpeq_epi64(marks, none);
    const __m256i lowest = marks & ~text_less_one(marks);
    const __m256i faults = _mm256_subs_epu8(figures, _mm256_set1_epi8(9)) |
                           (marks ^ _mm256_sub_epi64(_mm256_slli_epi64(lowest, 8), lowest)) |
                           _mm256_cmpeq_epi64(marks, inside);
    if (!_mm256_testz_si256(faults, faults))
        return 0;

    const __m256i before = text_less_one(lowest) & has_mark;
    const __m256i after = ~(before | marks);
    __m256i sums = (figures & after) | _mm256_slli_epi64(figures & before, 8);
    sums = _mm256_maddubs_epi16(sums, _mm256_set1_epi16(1 << 8 | 10));
    sums = _mm256_madd_epi16(sums, _mm256_set1_epi32(1 << 16 | 100));
    sums = _mm256_mul_epu32(sums, none + 10000) + _mm256_srli_epi64(sums, 32);
    const __m256i evens = _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0);
    const __m256i places = _mm256_sad_epu8(after & has_mark & _mm256_set1_epi8(1), none);
    const __m256 powers =
        _mm256_permutevar8x32_ps(_mm256_setr_ps(1, 1e1f, 1e2f, 1e3f, 1e4f, 1e5f, 1e6f, 1e7f),
                                 _mm256_permutevar8x32_epi32(places, evens));
    const __m256d sizes =
        _mm256_cvtepi32_pd(_mm256_castsi256_si128(_mm256_permutevar8x32_epi32(sums, evens))) /
        _mm256_cvtps_pd(_mm256_castps256_ps128(powers));
    _mm256_storeu_pd(values,
                     _mm256_or_pd(sizes, _mm256_castsi256_pd(_mm256_slli_epi64(negative, 63))));
    return 1;
}

static size_t read_decimals(double *cells, uint32_t *others, const char *text, const int32_t *ends,
                            size_t n, char decimal)
{
    const __m256i mark = _mm256_set1_epi8(decimal);
    size_t n_others = 0;
    for (size_t first = 0; first < n; first += 4) {
        /* The last four may overlap those before. */
        const size_t group = first + 4 <= n ? first : n - 4;
        if (n >= 4 && text_short_decimals(text, ends + group, mark, cells + group))
            continue;
        for (size_t f = first; f < first + 4 && f < n; f++)
            if (!text_decimal(text + ((ends - 1)[f] + 1), text + ends[f], mark, &cells[f]))
                others[n_others++] = (uint32_t)f;
    }
    return n_others;
}

#else

static size_t find_fields(int32_t *ends, size_t most, const char *text, size_t length,
                          char separator)
{
    size_t count = 0;
    for (size_t at = 0; at < length && count <= most; at++) {
        ends[count] = (int32_t)at;
        count += text[at] == separator;
    }
    ends[count] = (int32_t)length;
    return count + 1;
}

/* Without wide vectors, the caller's general parser is as fast. */
static size_t read_decimals(__attribute__((unused)) double *cells, uint32_t *others,
                            __attribute__((unused)) const char *text,
                            __attribute__((unused)) const int32_t *ends, size_t n,
                            __attribute__((unused)) char decimal)
{
    for (size_t f = 0; f < n; f++)
        others[f] = (uint32_t)f;
    return n;
}

#endif
