/* The few highest of many scores, in one pass. Of equal scores the earlier wins. */
#pragma once

#include <glib.h>

#define MAX_BEST 256

typedef struct {
    gsize limit;
    gsize n;
    gsize indices[MAX_BEST];
    double scores[MAX_BEST];
} Best;

/* A score that is NaN is passed over. */
static inline void best_offer(Best *best, gsize index, double score)
{
    if (best->n == best->limit ? !(score > best->scores[best->n - 1]) : __builtin_isnan(score))
        return;
    gsize place = best->n < best->limit ? best->n++ : best->n - 1;
    for (; place > 0 && score > best->scores[place - 1]; place--) {
        best->indices[place] = best->indices[place - 1];
        best->scores[place] = best->scores[place - 1];
    }
    best->indices[place] = index;
    best->scores[place] = score;
}
