/* One table of sparse kernels. The build compiles this file once for each instruction set. */
#include "kernels/sparse.h"

#include "kernels/lasso.h"
#include "kernels/relax.h"

#if defined(NMC_KERNELS_AVX512)
#define TABLE nmc_sparse_kernels_avx512
#elif defined(NMC_KERNELS_AVX2)
#define TABLE nmc_sparse_kernels_avx2
#else
#define TABLE nmc_sparse_kernels_portable
#endif

const NmcSparseKernels TABLE = {
    .field = field_of,
    .relax = relax,
    .anneal = anneal,
    .combine = combine,
    .descend = descend,
    .exceed = exceed,
    .approach = approach,
};
