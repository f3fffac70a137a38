/* Accelerated proximal gradient, with a step for each variable so that hubs do not slow the rest.
 * Each call goes on from the last one's solution, so it need not finish. */
#include "cca/smooth.h"

#include <math.h>
#include <string.h>

#include "cca/threshold.h"

#define MAX_STEPS 50

struct NmcSmoother {
    const NmcLaplacian *laplacian;
    double gamma;
    double bound;
    double threshold;
    double slowness; /* about the root of the condition number */
    double *steps;   /* 1/(1 + 2γ·degree): that diagonal is above I + γL */
    double *current;
    double *ahead;
    double *next;
};

/* @smoothness is γ times the mean degree. */
NmcSmoother *nmc_smoother_new(const NmcLaplacian *laplacian, double smoothness, double bound)
{
    const gsize n = laplacian->n;
    double *space = g_new0(double, 4 * n);
    NmcSmoother *self = g_new(NmcSmoother, 1);
    *self = (NmcSmoother){.laplacian = laplacian,
                          .gamma = smoothness / laplacian->mean_degree,
                          .bound = bound,
                          .slowness = sqrt(1 + 2 * smoothness),
                          .steps = space,
                          .current = space + n,
                          .ahead = space + 2 * n,
                          .next = space + 3 * n};
    for (gsize j = 0; j < n; j++)
        self->steps[j] = 1 / (1 + 2 * self->gamma * laplacian->degrees[j]);
    return self;
}

void nmc_smoother_free(NmcSmoother *self)
{
    g_free(self->steps);
    g_free(self);
}

/* Writes u for the @field a, and returns C. */
double nmc_smoother_step(NmcSmoother *self, const double *field, double tolerance, double *weights)
{
    const gsize n = self->laplacian->n;
    const double *degrees = self->laplacian->degrees;
    double *restrict current = self->current;
    double *restrict ahead = memcpy(self->ahead, current, n * sizeof(double));
    double *restrict next = self->next;
    for (gsize step = 0, run = 0; step < MAX_STEPS; step++, run++) {
        nmc_laplacian_apply(self->laplacian, ahead, next);
        for (gsize j = 0; j < n; j++)
            next[j] = field[j] + self->gamma * (2 * degrees[j] * ahead[j] - next[j]);
        self->threshold = nmc_threshold(next, self->steps, n, self->bound, self->threshold, next);
        double onward = 0;
        double change = 0;
        double size = 0;
#pragma omp simd reduction(+ : onward, change, size)
        for (gsize j = 0; j < n; j++) {
            onward += (next[j] - ahead[j]) * (next[j] - current[j]) / self->steps[j];
            change += (next[j] - current[j]) * (next[j] - current[j]);
            size += next[j] * next[j];
        }
        run = onward < 0 ? 0 : run;
        const double momentum = (double)run / ((double)run + 3);
        for (gsize j = 0; j < n; j++) {
            ahead[j] = next[j] + momentum * (next[j] - current[j]);
            current[j] = next[j];
        }
        if (self->slowness * sqrt(change) <= tolerance * sqrt(size))
            break;
    }
    memcpy(weights, current, n * sizeof(double));
    return self->gamma * nmc_threshold_normalise(weights, n, self->bound) / 2;
}
