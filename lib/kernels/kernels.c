/* One table of kernels. The build compiles this file once for each instruction set. */
#include "kernels/kernels.h"

#include "kernels/bound.h"
#include "kernels/cells.h"
#include "kernels/columns.h"
#include "kernels/count.h"
#include "kernels/dense.h"
#include "kernels/pair.h"
#include "kernels/text.h"

#if defined(NMC_KERNELS_AVX512)
#define TABLE nmc_kernels_avx512
#define NAME "avx512"
#elif defined(NMC_KERNELS_AVX2)
#define TABLE nmc_kernels_avx2
#define NAME "avx2"
#else
#define TABLE nmc_kernels_portable
#define NAME "portable"
#endif

const NmcKernels TABLE = {
    .name = NAME,
    .multiply = multiply,
    .dot = dot,
    .dot_ranks = dot_ranks,
    .add_scaled = add_scaled,
    .leading_vector = leading_vector,
    .pull = pull,
    .evaluate = evaluate,
    .add_coded = add_coded,
    .project = project,
    .find_fields = find_fields,
    .read_decimals = read_decimals,
    .pairs = &pair_kernels,
    .columns = &column_kernels,
    .lanes = LANES,
    .panel_size = panel_size,
    .table_size = table_size,
    .pack = pack,
    .count = count,
    .bound = bound,
};
