/* The Q-matrix of a given graph, or of the complete one. */
#include "correlation/solve/blocks.h"
#include "operations.h"

/* Past this, a solver on the complete graph is usually better off with the samples. */
#define STORED_COMPLETE_VARIABLES 64

typedef struct {
    enum {
        FORM_AUTO,
        FORM_BLOCKS,
        FORM_SAMPLES
    } form;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_CHOICE("form", form, "auto|blocks|samples",
                     "Solve on stored blocks, or on the samples (network ACE); auto goes by size"),
};

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcBasis *basis = NMC_BASIS(inputs[0]);
    NmcGraph *graph = (NmcGraph *)inputs[1];
    g_autoptr(GArray) links = graph ? nmc_edges_match(graph, basis, TRUE, job, error) : NULL;
    g_autoptr(NmcQMatrix) q =
        !graph || links ? nmc_blocks_build(basis, links, FALSE, job, error) : NULL;
    if (!q)
        return NULL;
    q->form_is_chosen = settings->form != FORM_AUTO;
    const gboolean store =
        q->form_is_chosen ? settings->form == FORM_BLOCKS
                          : (!q->complete || basis->n_variables <= STORED_COMPLETE_VARIABLES) &&
                                nmc_blocks_fit(q);
    return (NmcValue *)(store ? nmc_blocks_store(q, job, error) : g_steal_pointer(&q));
}

static const NmcOperationInfo info = {
    .name = "qmatrix",
    .summary = "Build the Q-matrix of a given graph, or of the complete one",
    .inputs = {{"sink", {nmc_basis_get_type}, FALSE}, {"graph", {nmc_graph_get_type}, TRUE}},
    .output = {.types = {nmc_qmatrix_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcBuildQMatrix, nmc_build_qmatrix, info)
