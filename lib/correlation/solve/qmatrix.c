/* The Q-matrix of a given graph, or of the complete one. */
#include "correlation/solve/blocks.h"
#include "operations.h"

/* Past this, a solver on the complete graph is usually better off with the samples. */
#define STORED_COMPLETE_VARIABLES 64

static NmcValue *run(G_GNUC_UNUSED gconstpointer settings, NmcValue *const *inputs, NmcJob *job,
                     GError **error)
{
    NmcBasis *basis = NMC_BASIS(inputs[0]);
    NmcGraph *graph = (NmcGraph *)inputs[1];
    g_autoptr(GArray) links = graph ? nmc_edges_match(graph, basis, TRUE, job, error) : NULL;
    if (graph && !links)
        return NULL;
    const gboolean store =
        (links || basis->n_variables <= STORED_COMPLETE_VARIABLES) && nmc_blocks_fit(basis, links);
    return (NmcValue *)nmc_blocks_build(basis, links, store, job, error);
}

static const NmcOperationInfo info = {
    .name = "qmatrix",
    .summary = "Build the Q-matrix of a given graph, or of the complete one",
    .inputs = {{"sink", {nmc_basis_get_type}, FALSE}, {"graph", {nmc_graph_get_type}, TRUE}},
    .output = {.types = {nmc_qmatrix_get_type}},
    .run = run,
};

NMC_DEFINE_OPERATION(NmcBuildQMatrix, nmc_build_qmatrix, info)
