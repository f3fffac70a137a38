#include "gaussian/cut.h"

/* Relaxes, rounds and searches. */
NmcRelaxation *nmc_cut_solve(const NmcBlockMatrix *matrix, const NmcCutSettings *settings,
                             gint8 *signs, NmcJob *job, GError **error)
{
    g_autoptr(NmcRelaxation) relaxation =
        nmc_relaxation_solve(matrix, NULL, &settings->relaxation, job, error);
    if (!relaxation || !nmc_signs_search(matrix, relaxation, settings->effort,
                                         settings->relaxation.seed, signs, job, error))
        return NULL;
    return g_steal_pointer(&relaxation);
}

void nmc_cut_record(const NmcRelaxation *relaxation, NmcJob *job)
{
    if (!relaxation->converged)
        nmc_job_note(job,
                     "the relaxation did not converge, so the bound is true but looser than it "
                     "could be; raise --max-sweeps or --tolerance");
    nmc_job_record(job, "converged", g_variant_new_boolean(relaxation->converged));
    nmc_job_record(job, "sweeps", g_variant_new_uint64(relaxation->sweeps));
}

gboolean nmc_cut_bound(const NmcRelaxation *relaxation, double *value, NmcJob *job, GError **error)
{
    NmcBound bound;
    if (!nmc_relaxation_bound(relaxation, &bound, job, error))
        return FALSE;
    if (!bound.factorised)
        nmc_job_note(job, "the graph is too large to prove the relaxation's bound, so the upper "
                          "bound is only the sum of each edge's best");
    *value = bound.value;
    return TRUE;
}
