/* The graphical lasso's loops. Part of sparse.c; sparse.h says what each function computes. */
#pragma once

#include "kernels/kernels.h"
#include "kernels/sparse.h"
#include "kernels/vector.h"

/* Rows that are streamed at once: enough to keep the memory busy, and few enough to prefetch. */
#define STREAMS 8

INLINE void add_rows(Doubles *restrict out, const double *rows, size_t stride, const uint32_t *list,
                     const double *weights, size_t count, size_t width)
{
    const Doubles *row[STREAMS];
    double weight[STREAMS];
    UNROLL
    for (size_t k = 0; k < count; k++) {
        row[k] = (const Doubles *)(rows + list[k] * stride);
        weight[k] = weights[k];
    }
    for (size_t v = 0; v < width / DOUBLE_LANES; v++) {
        Doubles sum = out[v];
        UNROLL
        for (size_t k = 0; k < count; k++)
            sum += weight[k] * row[k][v];
        out[v] = sum;
    }
}

static void combine(double *out, const double *rows, size_t stride, const uint32_t *list,
                    const double *weights, size_t count, size_t width)
{
    for (size_t i = 0; i < width; i++)
        out[i] = 0;
    size_t k = 0;
    for (; k + STREAMS <= count; k += STREAMS)
        add_rows((Doubles *)out, rows, stride, list + k, weights + k, STREAMS, width);
    UNROLL
    for (size_t some = STREAMS / 2; some > 0; some /= 2) {
        if (k + some <= count) {
            add_rows((Doubles *)out, rows, stride, list + k, weights + k, some, width);
            k += some;
        }
    }
}

static double descend(double *beta, double *residual, const double *gram, size_t count,
                      double penalty)
{
    const size_t stride = nmc_padded(count);
    double largest = 0;
    for (size_t k = 0; k < count; k++) {
        const double unshrunk = beta[k] + residual[k];
        const double next = fabs(unshrunk) > penalty ? unshrunk - copysign(penalty, unshrunk) : 0;
        const double step = next - beta[k];
        if (step == 0)
            continue;
        beta[k] = next;
        largest = fabs(step) > largest ? fabs(step) : largest;
        for (size_t v = 0; v < stride / DOUBLE_LANES; v++)
            ((Doubles *)residual)[v] -= step * ((const Doubles *)(gram + k * stride))[v];
    }
    return largest;
}

static size_t exceed(uint32_t *places, const double *x, const double *y, size_t n, double limit)
{
    const size_t run = 32;
    size_t count = 0;
    for (size_t first = 0; first < n; first += run) {
        int64_t any = first + run > n;
        if (!any) {
#pragma omp simd reduction(| : any)
            for (size_t i = first; i < first + run; i++)
                any |= fabs(x[i] - y[i]) > limit;
        }
        for (size_t i = first; any && i < n && i < first + run; i++)
            if (fabs(x[i] - y[i]) > limit)
                places[count++] = (uint32_t)i;
    }
    return count;
}

static double approach(double *restrict x, const double *restrict goal, double stretch, size_t n)
{
    double largest = 0;
#pragma omp simd reduction(max : largest) simdlen(2 * DOUBLE_LANES)
    for (size_t i = 0; i < n; i++) {
        const double change = fabs(goal[i] - x[i]);
        largest = change > largest ? change : largest;
        x[i] += stretch * (goal[i] - x[i]);
    }
    return largest;
}
