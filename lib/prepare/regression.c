#include "prepare/regression.h"

#include <math.h>
#include <string.h>

#include "kernels/dispatch.h"

/* A term is left out if less of its sum of squares than this is new. */
#define TOLERANCE 1e-14

void nmc_regression_init(NmcRegression *self, const NmcCovariates *covariates)
{
    *self = (NmcRegression){
        .covariates = covariates,
        .strata = g_new(guint32, covariates->n_rows),
        .sizes = g_new(guint32, covariates->n_strata),
        .means = g_new(double, covariates->n_strata),
        .terms = g_new(double, covariates->terms->len * covariates->n_rows),
    };
}

static void find_means(const NmcRegression *self, const double *y)
{
    memset(self->means, 0, self->covariates->n_strata * sizeof(double));
    for (gsize i = 0; i < self->n; i++)
        self->means[self->strata[i]] += y[i];
    for (gsize s = 0; s < self->covariates->n_strata; s++)
        self->means[s] /= MAX(self->sizes[s], 1);
}

/* @rows are rising places among the covariates' rows. */
void nmc_regression_set_rows(NmcRegression *self, const guint32 *rows, gsize n)
{
    const NmcCovariates *covariates = self->covariates;
    const NmcKernels *kernels = nmc_kernels();
    if (n == covariates->n_rows && n == self->n)
        return;
    self->n = n;
    memset(self->sizes, 0, covariates->n_strata * sizeof(guint32));
    for (gsize i = 0; i < n; i++) {
        self->strata[i] = covariates->strata[rows[i]];
        self->sizes[self->strata[i]]++;
    }
    self->n_terms = 0;
    for (guint t = 0; t < covariates->terms->len; t++) {
        const double *given = covariates->terms->pdata[t];
        double *term = self->terms + self->n_terms * n;
        for (gsize i = 0; i < n; i++)
            term[i] = given[rows[i]];
        const double whole = kernels->dot(term, term, n);
        find_means(self, term);
        for (gsize i = 0; i < n; i++)
            term[i] -= self->means[self->strata[i]];
        for (const double *earlier = self->terms; earlier < term; earlier += n)
            kernels->add_scaled(term, -kernels->dot(term, earlier, n), earlier, n);
        const double rest = kernels->dot(term, term, n);
        if (rest <= TOLERANCE * whole)
            continue;
        const double scale = 1 / sqrt(rest);
        for (gsize i = 0; i < n; i++)
            term[i] *= scale;
        self->n_terms++;
    }
}

/* The projection of @y on the strata and on the first @n_terms. */
void nmc_regression_fit(const NmcRegression *self, const double *y, gsize n_terms, double *fit)
{
    const NmcKernels *kernels = nmc_kernels();
    find_means(self, y);
    for (gsize i = 0; i < self->n; i++)
        fit[i] = self->means[self->strata[i]];
    for (gsize t = 0; t < MIN(n_terms, self->n_terms); t++) {
        const double *term = self->terms + t * self->n;
        kernels->add_scaled(fit, kernels->dot(y, term, self->n), term, self->n);
    }
}

void nmc_regression_clear(NmcRegression *self)
{
    g_free(self->strata);
    g_free(self->sizes);
    g_free(self->means);
    g_free(self->terms);
}
