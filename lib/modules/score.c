#include "modules/score.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "core/error.h"
#include "core/memory.h"

#define PURPOSE "a module's score"
#define TOLERANCE 1e-12
#define POWER_STEPS 100

NmcModule *nmc_module_new(void)
{
    NmcModule *module = g_new0(NmcModule, 1);
    module->members = g_array_new(FALSE, FALSE, sizeof(guint32));
    return module;
}

void nmc_module_forget_score(NmcModule *module)
{
    g_clear_pointer(&module->weights, g_free);
    g_clear_pointer(&module->memberships, g_free);
    g_clear_pointer(&module->score, g_free);
}

void nmc_module_free(NmcModule *module)
{
    nmc_module_forget_score(module);
    g_array_unref(module->members);
    g_free(module);
}

/* @x has a row of @m samples for each of @k members. @weights starts near the first component, and
 * @score is scratch. In a real module that component stands well clear, and a few steps do. */
static gboolean iterate(const double *x, int k, int m, double *weights, double *score)
{
    g_autofree double *next = g_new(double, k);
    for (int step = 0; step < POWER_STEPS; step++) {
        cblas_dgemv(CblasRowMajor, CblasTrans, k, m, 1, x, m, weights, 1, 0, score, 1);
        cblas_dgemv(CblasRowMajor, CblasNoTrans, k, m, 1, x, m, score, 1, 0, next, 1);
        cblas_dscal(k, 1 / cblas_dnrm2(k, next, 1), next, 1);
        cblas_daxpy(k, -1, next, 1, weights, 1);
        const double change = cblas_dnrm2(k, weights, 1);
        cblas_dcopy(k, next, 1, weights, 1);
        if (change <= TOLERANCE)
            return TRUE;
    }
    return FALSE;
}

/* The same from the Gram matrix of the shorter side, however close the second component is. */
static gboolean decompose(const double *x, int k, int m, double *weights, GError **error)
{
    const int side = MIN(k, m);
    g_autofree double *gram = nmc_memory_try(side + 2, side * sizeof(double), PURPOSE, error);
    if (!gram)
        return FALSE;
    double *values = gram + (gsize)side * side;
    double *vector = values + side;
    cblas_dsyrk(CblasColMajor, CblasLower, k <= m ? CblasTrans : CblasNoTrans, side, MAX(k, m), 1,
                x, m, 0, gram, side);
    lapack_int found;
    lapack_int support[2];
    if (LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', side, gram, side, 0, 0, side, side, 0,
                       &found, values, vector, side, support) != 0)
        return nmc_fail(error, NMC_ERROR_DATA, "a module has no principal component");
    if (k <= m)
        cblas_dcopy(k, vector, 1, weights, 1);
    else
        cblas_dgemv(CblasRowMajor, CblasNoTrans, k, m, 1, x, m, vector, 1, 0, weights, 1);
    return TRUE;
}

/* Scales the weights, and turns them so that they sum to more than 0. */
static void finish(NmcModule *module, const NmcNetwork *network, const double *x)
{
    const int k = (int)module->members->len;
    const int m = (int)network->n_samples;
    double *score = module->score;
    g_autofree guint8 *present = g_new0(guint8, m);
    double sum = 0;
    for (int i = 0; i < k; i++) {
        const double *column = network->columns[nmc_module_get_member(module, i)];
        for (int s = 0; s < m; s++)
            present[s] |= !isnan(column[s]);
        sum += module->weights[i];
    }
    double n_present = 0;
    for (int s = 0; s < m; s++)
        n_present += present[s];

    cblas_dgemv(CblasRowMajor, CblasTrans, k, m, 1, x, m, module->weights, 1, 0, score, 1);
    const double length = cblas_dnrm2(m, score, 1);
    const double stretch = length / cblas_dnrm2(k, module->weights, 1);
    const double scale = (sum < 0 ? -1 : 1) * sqrt(n_present) / length;
    cblas_dscal(k, scale, module->weights, 1);
    cblas_dscal(m, scale, score, 1);
    double total = 0;
    for (int i = 0; i < k; i++) {
        const double *row = x + (gsize)i * m;
        const double squares = cblas_ddot(m, row, 1, row, 1);
        const double correlation = cblas_ddot(m, row, 1, score, 1) / sqrt(squares * n_present);
        module->memberships[i] = CLAMP(correlation, -1, 1);
        total += squares;
    }
    module->explained = MIN(stretch * stretch / total, 1);
    for (int s = 0; s < m; s++)
        score[s] = present[s] ? score[s] : NAN;
}

/* A missing cell counts as 0, the mean. The caller holds the BLAS guard.
 * @weights, if given, take the place of the first component's. */
gboolean nmc_module_score(NmcModule *module, const NmcNetwork *network, const double *weights,
                          GError **error)
{
    const gsize k = module->members->len;
    const gsize m = network->n_samples;
    g_autofree double *x = nmc_memory_try(k, m * sizeof(double), PURPOSE, error);
    if (!x)
        return FALSE;
    nmc_module_forget_score(module);
    module->weights = g_new(double, k);
    module->memberships = g_new(double, k);
    module->score = g_new(double, m);
    for (gsize i = 0; i < k; i++) {
        nmc_network_standardise(network, nmc_module_get_member(module, i), x + i * m);
        /* Unequal, so that no symmetry of the members can hide the component from the start. */
        module->weights[i] = weights ? weights[i] : 1 / sqrt((double)i + 1);
    }
    if (!weights && !iterate(x, (int)k, (int)m, module->weights, module->score) &&
        !decompose(x, (int)k, (int)m, module->weights, error))
        return FALSE;
    finish(module, network, x);
    return TRUE;
}
