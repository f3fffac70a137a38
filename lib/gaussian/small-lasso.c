/* Coordinate descent finds the signs quickly, but then crawls if the variables are strongly
 * correlated. So every few passes the equations of the current signs are solved outright. */
#include "gaussian/small-lasso.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "kernels/dispatch.h"
#include "kernels/sparse.h"

#define FEWEST_PASSES 8
#define MOST_ROUNDS 200

void nmc_small_lasso_resize(NmcSmallLasso *self, gsize count)
{
    if (count > self->room || !self->gram) {
        const gsize room = nmc_padded(count + count / 4 + 1);
        nmc_small_lasso_clear(self);
        self->room = room;
        self->gram = nmc_memory_aligned(room * (2 * room + 3), sizeof(double));
        self->factor = self->gram + room * room;
        self->wanted = self->factor + room * room;
        self->residual = self->wanted + room;
        self->step = self->residual + room;
        self->support = g_new(guint32, room);
    }
    self->count = count;
    self->stride = nmc_padded(count);
    for (gsize k = 0; k < count; k++)
        memset(self->gram + (k + 1) * self->stride - NMC_ROW_UNIT, 0,
               NMC_ROW_UNIT * sizeof(double));
    memset(self->wanted, 0, self->stride * sizeof(double));
}

static void find_residual(NmcSmallLasso *self, const double *beta)
{
    memcpy(self->residual, self->wanted, self->stride * sizeof(double));
    for (gsize k = 0; k < self->count; k++)
        if (beta[k] != 0)
            nmc_kernels()->add_scaled(self->residual, -beta[k], self->gram + k * self->stride,
                                      self->count);
}

/* Moves towards the minimum for the current signs, as far as the first one that would change. */
static void take_newton_step(NmcSmallLasso *self, double *beta, double penalty)
{
    gsize size = 0;
    for (gsize k = 0; k < self->count; k++)
        if (beta[k] != 0)
            self->support[size++] = k;
    for (gsize a = 0; a < size; a++) {
        const gsize k = self->support[a];
        self->step[a] = self->residual[k] - copysign(penalty, beta[k]);
        for (gsize b = a; b < size; b++)
            self->factor[a * size + b] = self->gram[k * self->stride + self->support[b]];
    }
    if (size == 0 || LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', (int)size, 1, self->factor,
                                        (int)size, self->step, (int)size) != 0)
        return;
    double length = 1;
    gsize blocking = size;
    for (gsize a = 0; a < size; a++) {
        const double old = beta[self->support[a]];
        if (old * (old + length * self->step[a]) < 0) {
            length = -old / self->step[a];
            blocking = a;
        }
    }
    for (gsize a = 0; a < size; a++)
        beta[self->support[a]] =
            a == blocking ? 0 : beta[self->support[a]] + length * self->step[a];
    find_residual(self, beta);
}

/* Improves @beta until no coordinate would move by more than @tolerance. */
void nmc_small_lasso_solve(NmcSmallLasso *self, double *beta, double penalty, double tolerance)
{
    const NmcSparseKernels *kernels = nmc_sparse_kernels();
    find_residual(self, beta);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        for (gsize pass = 0; pass < FEWEST_PASSES + self->count / 8; pass++)
            if (kernels->descend(beta, self->residual, self->gram, self->count, penalty) <=
                tolerance)
                return;
        take_newton_step(self, beta, penalty);
    }
}

void nmc_small_lasso_clear(NmcSmallLasso *self)
{
    g_free(self->gram);
    g_free(self->support);
}
