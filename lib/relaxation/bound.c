/* If Λ − C is positive semidefinite, no point's value exceeds half of the sum of the multipliers
 * in Λ. At the relaxation's optimum the fields' lengths are such multipliers. Near it they are
 * raised by a little, and a factorisation proves that the little is enough. */
#include <float.h>
#include <math.h>

#include "relaxation/cholesky.h"
#include "relaxation/relaxation.h"

#define SMALLEST_GAP 1e-7
#define FIRST_GAP_OVER_TOLERANCE 10
#define GAP_STEP 4.0
#define CLOSE_ENOUGH 1.5
/* Once there is a proof, more are tried while all of them together cost less than this. */
#define POLISH_COST 2e9

static double half_sum(const double *terms, gsize n)
{
    double sum = 0;
    for (gsize i = 0; i < n; i++)
        sum += terms[i];
    return sum / 2 * (1 + DBL_EPSILON * (double)(n + 2));
}

/* A true upper bound on the sum over edges of aᵢᵀCᵢⱼaⱼ. It fails only if the job is stopped. */
gboolean nmc_relaxation_bound(const NmcRelaxation *self, NmcBound *bound, NmcJob *job,
                              GError **error)
{
    const NmcBlockMatrix *matrix = self->matrix;
    const gsize n = matrix->sparse.n_nodes;
    const double loose = half_sum(matrix->strengths, n);
    const double reached = half_sum(self->lengths, n);
    g_autoptr(NmcCholesky) cholesky = nmc_cholesky_new(matrix, NMC_MOST_PROOF_COST);
    g_autofree double *multipliers = g_new(double, n + 1);
    double best = loose;
    double refuted = 0;
    double proved = INFINITY;
    double gap = CLAMP(FIRST_GAP_OVER_TOLERANCE * self->tolerance, SMALLEST_GAP, 0.01);
    for (double spent = 0; cholesky && reached > 0;) {
        nmc_job_progress(job, "proving the bound", isfinite(proved) ? 0.5 : 0);
        for (gsize i = 0; i < n; i++)
            multipliers[i] = self->lengths[i] + gap * reached / loose * matrix->strengths[i];
        const double candidate = half_sum(multipliers, n);
        if (candidate >= loose || nmc_cholesky_proves(cholesky, multipliers, job)) {
            proved = gap;
            best = MIN(best, candidate);
        } else {
            refuted = gap;
        }
        if (!nmc_job_check(job, error))
            return FALSE;
        spent += nmc_cholesky_get_cost(cholesky);
        if (!isfinite(proved))
            gap *= GAP_STEP;
        else if (spent + nmc_cholesky_get_cost(cholesky) > POLISH_COST ||
                 proved <= CLOSE_ENOUGH * MAX(refuted, SMALLEST_GAP))
            break;
        else
            gap = MAX(sqrt(proved * refuted), MAX(proved / GAP_STEP, SMALLEST_GAP));
    }
    *bound = (NmcBound){best * matrix->unit, cholesky != NULL};
    return nmc_job_check(job, error);
}
