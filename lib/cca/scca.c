/* Sparse, graph-structured and pathway-selecting canonical correlation analysis. */
#include "cca/output.h"
#include "cca/ranking.h"
#include "cca/search.h"
#include "cca/sparse.h"
#include "core/blas.h"
#include "operations.h"

/* All pairs of a larger study take longer than the rest of its analysis. */
#define MAX_PRODUCTS 1e10

typedef struct {
    NmcCcaSettings common;
    NmcViewPenalties given[2];
    enum {
        PENALTY_GROUP,
        PENALTY_QUADRATIC
    } penalty;
    int covariance; /* bit 0 for X, and bit 1 for Y */
    int neighbours;
    enum {
        START_AUTO,
        START_SVD,
        START_BEST
    } start;
} Settings;

#define OR_AUTO "; auto chooses by cross-validation"

static const NmcParam params[] = {
    NMC_PARAM_DOUBLE("l1-x", given[0].l1, -1, 1, -1,
                     "L1 bound of X's weights over the root of their number, as in PMA: smaller is "
                     "sparser, and 1 is no bound" OR_AUTO),
    NMC_PARAM_DOUBLE("l1-y", given[1].l1, -1, 1, -1, "The same for Y" OR_AUTO),
    NMC_PARAM_DOUBLE("smooth-x", given[0].smoothness, -1, 1e4, -1,
                     "How much a weight of X follows its neighbours in the graph, groups or "
                     "pathways: at 1, as much as its own data" OR_AUTO),
    NMC_PARAM_DOUBLE("smooth-y", given[1].smoothness, -1, 1e4, -1, "The same for Y" OR_AUTO),
    NMC_PARAM_CHOICE("penalty", penalty, "group|quadratic",
                     "For pathways: select a few of them, or smooth on all"),
    NMC_PARAM_DOUBLE("selection", given[0].selection, -1, 0.99, -1,
                     "The group penalty, as a share of the one that leaves no pathway" OR_AUTO),
    NMC_PARAM_CHOICE("covariance", covariance, "none|x|y|both",
                     "Tables whose graph is learnt from their own correlations"),
    NMC_PARAM_INT("neighbours", neighbours, 1, 1000, 10,
                  "Edges from each variable in such a graph"),
    NMC_PARAM_CHOICE("start", start, "auto|svd|best",
                     "Start from the singular vectors as PMA does, or also from the strongest "
                     "pairs and keep the better; auto is best when only L1 bounds are chosen"),
    NMC_CCA_PARAMS,
};

enum {
    INPUT_X,
    INPUT_Y,
    INPUT_GRAPH,
    INPUT_GRAPH_Y,
    INPUT_GROUPS,
    INPUT_GROUPS_Y,
    INPUT_PATHWAYS,
};

static NmcKnowledge gather_knowledge(const Settings *settings, NmcValue *const *inputs, gsize side)
{
    return (NmcKnowledge){
        .graph = (NmcGraph *)inputs[INPUT_GRAPH + side],
        .groups = (NmcSets *)inputs[INPUT_GROUPS + side],
        .pathways = side == 0 ? (NmcSets *)inputs[INPUT_PATHWAYS] : NULL,
        .selecting = settings->penalty == PENALTY_GROUP,
        .neighbours = settings->covariance >> side & 1 ? settings->neighbours : 0,
    };
}

/* A penalty that has nothing to act on is a mistake, not something to pass over. */
static gboolean check_knowledge(const Settings *settings, const NmcKnowledge known[2],
                                GError **error)
{
    if (known[0].groups && known[0].pathways)
        return nmc_fail(error, NMC_ERROR_USAGE, "give --groups or --pathways for X, not both");
    if (settings->given[0].selection >= 0 && !(known[0].pathways && known[0].selecting))
        return nmc_fail(error, NMC_ERROR_USAGE, "--selection needs --pathways and --penalty group");
    for (gsize side = 0; side < 2; side++)
        if (settings->given[side].smoothness > 0 && !known[side].graph && !known[side].groups &&
            !known[side].pathways && known[side].neighbours == 0)
            return nmc_fail(error, NMC_ERROR_USAGE, "%s",
                            side == 0
                                ? "--smooth-x needs --graph, --groups, --pathways or --covariance x"
                                : "--smooth-y needs --graph-y, --groups-y or --covariance y");
    return TRUE;
}

/* With its penalties given, the fit is PMA's. Structured fits are not compared, as their objectives
 * leave out the penalty. */
static gboolean wants_two_starts(const Settings *settings, const NmcSparse *sparse)
{
    if (settings->start != START_AUTO)
        return settings->start == START_BEST;
    return !nmc_sparse_is_structured(sparse) && nmc_search_is_needed(&sparse->method) &&
           nmc_views_count_products(sparse->method.views) <= MAX_PRODUCTS;
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    const NmcKnowledge known[] = {gather_knowledge(settings, inputs, 0),
                                  gather_knowledge(settings, inputs, 1)};
    if (!check_knowledge(settings, known, error))
        return NULL;
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    g_autoptr(NmcViews) views = nmc_views_new(
        NMC_TABLE(inputs[INPUT_X]), NMC_TABLE(inputs[INPUT_Y]), &settings->common, job, error);
    g_auto(NmcStructure) x = {0};
    g_auto(NmcStructure) y = {0};
    if (!views || !nmc_structure_init(&x, views, 0, known[0], error) ||
        !nmc_structure_init(&y, views, 1, known[1], error))
        return NULL;
    g_auto(NmcSparse) sparse = nmc_sparse_new(views, &x, &y, settings->given);
    sparse.two_starts = wants_two_starts(settings, &sparse);
    nmc_job_record(job, "start", g_variant_new_string(sparse.two_starts ? "best" : "svd"));
    g_auto(NmcAnalysis) analysis = {0};
    if (!nmc_analysis_run(&analysis, &sparse.method, error))
        return NULL;

    const NmcFigure extra[] = {{"objective", sparse.objectives},
                               {"x_penalty", sparse.constants[0]},
                               {"y_penalty", sparse.constants[1]}};
    g_autoptr(NmcResult) result = nmc_cca_output(&analysis, extra, G_N_ELEMENTS(extra), error);
    if (result && x.pathways) {
        const NmcCcaFit *fit = &analysis.learner.fit;
        g_autoptr(NmcTable) ranking =
            nmc_pathways_rank(x.pathways, fit->weights[0], sparse.shares, fit->n_components, error);
        if (!ranking)
            return NULL;
        nmc_result_add(result, "pathways.tsv", NMC_VALUE(ranking));
    }
    return (NmcValue *)g_steal_pointer(&result);
}

static gboolean check(gconstpointer data, GError **error)
{
    const Settings *settings = data;
    const NmcViewPenalties *given = settings->given;
    return nmc_penalty_check("l1-x", given[0].l1, error) &&
           nmc_penalty_check("l1-y", given[1].l1, error) &&
           nmc_penalty_check("smooth-x", given[0].smoothness, error) &&
           nmc_penalty_check("smooth-y", given[1].smoothness, error) &&
           nmc_penalty_check("selection", given[0].selection, error) &&
           nmc_analysis_check(&settings->common, error);
}

static const NmcOperationInfo info = {
    .name = "scca",
    .summary = "Find the few variables and pathways that tie two tables together",
    .inputs = {[INPUT_X] = {"sink", {nmc_table_get_type}, FALSE},
               [INPUT_Y] = {"y", {nmc_table_get_type}, FALSE},
               [INPUT_GRAPH] = {"graph", {nmc_graph_get_type}, TRUE},
               [INPUT_GRAPH_Y] = {"graph_y", {nmc_graph_get_type}, TRUE},
               [INPUT_GROUPS] = {"groups", {nmc_sets_get_type}, TRUE},
               [INPUT_GROUPS_Y] = {"groups_y", {nmc_sets_get_type}, TRUE},
               [INPUT_PATHWAYS] = {"pathways", {nmc_sets_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .check = check,
    .run = run,
};

NMC_DEFINE_OPERATION(NmcScca, nmc_scca, info)
