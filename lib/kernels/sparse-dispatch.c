#include "kernels/dispatch.h"
#include "kernels/sparse.h"

/* The sparse kernels of the instruction set that nmc_kernels() has chosen. */
const NmcSparseKernels *nmc_sparse_kernels(void)
{
#ifdef __x86_64__
    if (nmc_kernels() == &nmc_kernels_avx512)
        return &nmc_sparse_kernels_avx512;
    if (nmc_kernels() == &nmc_kernels_avx2)
        return &nmc_sparse_kernels_avx2;
#endif
    return &nmc_sparse_kernels_portable;
}
