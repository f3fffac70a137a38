#include "correlation/solve/samples.h"

#include "kernels/dispatch.h"

/* Adds the function of @node that has these @coefficients, which are padded with zeros. */
void nmc_samples_add(const NmcQMatrix *q, gsize node, const double *coefficients, double *samples)
{
    const NmcKernels *kernels = nmc_kernels();
    const NmcCoding coding = q->basis->variables[node].full;
    const NmcLookup *lookup = coding.lookup;
    const double *residual = nmc_qmatrix_get_residual(q, node);
    double values[NMC_MAX_CELLS + 1];
    kernels->evaluate(values, lookup->values, coefficients, lookup->n_cells, lookup->stride);
    values[lookup->n_cells] = 0;
    kernels->add_coded(samples, values, lookup->n_cells + 1, coding.codes, q->basis->n_samples);
    if (residual)
        kernels->add_scaled(samples, coefficients[lookup->dim - 1], residual, q->basis->n_samples);
}

/* The inner product of @samples with each function of @node, padded with zeros. */
void nmc_samples_project(const NmcQMatrix *q, gsize node, const double *samples,
                         double *coefficients)
{
    const NmcKernels *kernels = nmc_kernels();
    const NmcCoding coding = q->basis->variables[node].full;
    const NmcLookup *lookup = coding.lookup;
    const double *residual = nmc_qmatrix_get_residual(q, node);
    kernels->project(coefficients, lookup->values, lookup->n_cells, lookup->stride, samples,
                     coding.codes, q->basis->n_samples);
    if (residual)
        coefficients[lookup->dim - 1] = kernels->dot(residual, samples, q->basis->n_samples);
}
