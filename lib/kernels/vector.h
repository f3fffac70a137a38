/* Vectors of the width that this file is being compiled for. Apart from the byte lookup, the
 * compiler's generic vector operations serve every instruction set. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#if defined(NMC_KERNELS_AVX512)
#define VECTOR_BYTES 64
#elif defined(NMC_KERNELS_AVX2)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#define VECTOR __attribute__((vector_size(VECTOR_BYTES), may_alias))
typedef uint8_t U8s VECTOR;
typedef uint16_t U16s VECTOR;
typedef int32_t I32s VECTOR;
typedef uint32_t U32s VECTOR;
typedef float Floats VECTOR;
typedef double Doubles VECTOR;
typedef double LooseDoubles VECTOR __attribute__((aligned(8)));

#define FLOAT_LANES (VECTOR_BYTES / sizeof(float))
#define DOUBLE_LANES (VECTOR_BYTES / sizeof(double))

/* For functions whose callers pass constants, so that their loops unroll into registers. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

/* lookup_bytes(table, index): table[index] for an index below 16, and 0 for LOOKUP_NOTHING. The
 * table repeats every 16 bytes. */
#define LOOKUP_NOTHING 0x80
#if VECTOR_BYTES > 16
#include <immintrin.h>
#define HAVE_BYTE_LOOKUP 1
INLINE U8s lookup_bytes(U8s table, U8s index)
{
#if VECTOR_BYTES == 64
    return (U8s)_mm512_shuffle_epi8((__m512i)table, (__m512i)index);
#else
    return (U8s)_mm256_shuffle_epi8((__m256i)table, (__m256i)index);
#endif
}
#else
#define HAVE_BYTE_LOOKUP 0
#endif

INLINE Floats floats_of(float value)
{
    return (Floats){0} + value;
}

INLINE Floats floats_select(I32s mask, Floats yes, Floats no)
{
    return (Floats)((mask & (I32s)yes) | (~mask & (I32s)no));
}

INLINE Floats floats_sqrt(Floats x)
{
    Floats root;
    UNROLL
    for (size_t lane = 0; lane < FLOAT_LANES; lane++)
        root[lane] = sqrtf(x[lane]);
    return root;
}

INLINE double doubles_sum(Doubles x)
{
    UNROLL
    for (size_t half = DOUBLE_LANES / 2; half > 0; half /= 2) {
        UNROLL
        for (size_t lane = 0; lane < half; lane++)
            x[lane] += x[lane + half];
    }
    return x[0];
}
