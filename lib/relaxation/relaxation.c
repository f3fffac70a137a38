#include "relaxation/relaxation.h"

#include <math.h>

#include "core/memory.h"

#define USUAL_RANK 32
#define START_NOISE 0.3
#define MOMENTUM_SWEEPS 8.0

/* Some optimum has a rank below √(2n) (Pataki 1998), and in practice far below it. */
static gsize choose_rank(gsize n_nodes, int asked)
{
    if (asked == NMC_RANK_ONE)
        return NMC_FLOAT_UNIT;
    if (asked > 0)
        return ((gsize)asked + NMC_FLOAT_UNIT - 1) / NMC_FLOAT_UNIT * NMC_FLOAT_UNIT;
    return 2 * n_nodes < (gsize)NMC_FLOAT_UNIT * NMC_FLOAT_UNIT ? NMC_FLOAT_UNIT : USUAL_RANK;
}

static double dot(const float *x, const float *y, gsize n)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (gsize i = 0; i < n; i++)
        sum += (double)x[i] * y[i];
    return sum;
}

/* The sweep never raises the rank, so a start needs @noise to leave rank one. */
static void place_vectors(NmcRelaxation *self, const double *start, double noise, int seed)
{
    const NmcSparse *sparse = &self->matrix->sparse;
    for (gsize i = 0; i < sparse->n_nodes; i++) {
        NmcRandom random = nmc_random_stream(seed, i);
        const gsize row = sparse->rows[i];
        const gsize size = (sparse->rows[i + 1] - row) * self->rank;
        float *own = self->vectors + row * self->rank;
        const double spread = noise * sqrt(12 / (double)size);
        for (gsize k = 0; k < size; k++)
            own[k] = (float)(spread * (nmc_random_uniform(&random) - 0.5));
        for (gsize k = 0; start && k * self->rank < size; k++)
            own[k * self->rank] += (float)start[row + k];
        const float scale = (float)(1 / sqrt(dot(own, own, size)));
        for (gsize k = 0; k < size; k++)
            own[k] *= scale;
    }
}

static void evaluate(NmcRelaxation *self, float *field)
{
    const NmcSparse *sparse = &self->matrix->sparse;
    double twice = 0;
    for (gsize i = 0; i < sparse->n_nodes; i++) {
        const gsize size = (sparse->rows[i + 1] - sparse->rows[i]) * self->rank;
        const float *own = self->vectors + sparse->rows[i] * self->rank;
        nmc_sparse_kernels()->field(field, sparse, i, self->vectors, self->rank);
        self->lengths[i] = sqrt(dot(field, field, size));
        twice += dot(field, own, size);
    }
    self->value = twice / 2 * self->matrix->unit;
}

/* Over-relaxation is best at a momentum that grows with the sweeps that a problem needs, which is
 * not known ahead. Raising it with the sweeps made so far serves easy and hard problems alike. */
static float momentum_at(gsize sweep)
{
    return (float)(1 - MOMENTUM_SWEEPS / ((double)sweep + 2 * MOMENTUM_SWEEPS));
}

/* Sweeps over the nodes, in time that is linear in the matrix's entries. @start is NULL, or a good
 * point of the problem itself, with one number for each row. @matrix must outlive the result. */
NmcRelaxation *nmc_relaxation_solve(const NmcBlockMatrix *matrix, const double *start,
                                    const NmcRelaxationSettings *settings, NmcJob *job,
                                    GError **error)
{
    const NmcSparse *sparse = &matrix->sparse;
    g_autoptr(NmcRelaxation) self = g_new0(NmcRelaxation, 1);
    self->matrix = matrix;
    self->tolerance = settings->tolerance;
    self->rank = choose_rank(sparse->n_nodes, settings->rank);
    self->lengths = g_new0(double, sparse->n_nodes + 1);
    self->vectors = nmc_memory_try(sparse->n_rows, self->rank * sizeof(float),
                                   "the relaxation's vectors", error);
    if (!self->vectors)
        return NULL;
    place_vectors(self, start, settings->rank == NMC_RANK_ONE ? 0 : START_NOISE, settings->seed);

    gsize largest = 1;
    for (gsize i = 0; i < sparse->n_nodes; i++)
        largest = MAX(largest, sparse->rows[i + 1] - sparse->rows[i]);
    g_autofree float *field = nmc_memory_aligned(largest * self->rank, sizeof(float));
    g_autofree float *lengths = g_new0(float, sparse->n_nodes + 1);
    while (!self->converged && self->sweeps < (gsize)settings->max_sweeps) {
        if (!nmc_job_check(job, error))
            return NULL;
        const double gain = nmc_sparse_kernels()->relax(self->vectors, self->rank, sparse,
                                                        momentum_at(self->sweeps), lengths, field);
        double twice = 0;
        for (gsize i = 0; i < sparse->n_nodes; i++)
            twice += lengths[i];
        /* Gains fall at least as a power of the sweep's number, which bounds the sum of the rest.
         */
        const double rest = gain * (double)(++self->sweeps + 8) / 2;
        self->converged = rest <= settings->tolerance * twice / 2;
        if (!self->converged)
            nmc_job_progress(job, "relaxing",
                             CLAMP(log(rest / twice) / log(settings->tolerance), 0, 1));
    }
    evaluate(self, field);
    return g_steal_pointer(&self);
}

/* A point of the problem itself, with one number for each row: the vectors' part along a random
 * direction, scaled to length 1 at each node. For dimension 1 this is hyperplane rounding. */
void nmc_relaxation_round(const NmcRelaxation *self, NmcRandom *random, double *point)
{
    const NmcSparse *sparse = &self->matrix->sparse;
    g_autofree float *direction = g_new(float, self->rank);
    for (gsize k = 0; k < self->rank; k++)
        direction[k] = (float)nmc_random_normal(random);
    for (gsize i = 0; i < sparse->n_nodes; i++) {
        double squares = 0;
        for (gsize r = sparse->rows[i]; r < sparse->rows[i + 1]; r++) {
            point[r] = dot(self->vectors + r * self->rank, direction, self->rank);
            squares += point[r] * point[r];
        }
        for (gsize r = sparse->rows[i]; r < sparse->rows[i + 1]; r++)
            point[r] = squares > 0 ? point[r] / sqrt(squares) : r == sparse->rows[i];
    }
}

void nmc_relaxation_free(NmcRelaxation *self)
{
    g_free(self->vectors);
    g_free(self->lengths);
    g_free(self);
}
