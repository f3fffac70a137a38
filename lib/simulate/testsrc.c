/* A seeded table with a known answer, or that answer as a graph. In the model of planted pairs v2
 * follows v1, v4 follows v3, and so on. */
#include <math.h>

#include "core/random.h"
#include "operations.h"
#include "simulate/linked.h"

typedef enum {
    SHAPE_MIXED,
    SHAPE_LINE,
    SHAPE_PARABOLA,
    SHAPE_WAVE,
    SHAPE_CIRCLE,
    N_SHAPES,
} Shape;

typedef struct {
    enum {
        MODEL_PAIRS,
        MODEL_GAUSSIAN
    } model;
    enum {
        TYPE_AUTO,
        TYPE_TABLE,
        TYPE_GRAPH
    } type;
    double degree;
    NmcLinks links;
    double non_monotone;
    int samples;
    int variables;
    int pairs;
    Shape shape;
    double noise;
    double missing;
    int seed;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_CHOICE("model", model, "pairs|gaussian",
                     "Planted pairs, or a sparse Gaussian graphical model seen through links"),
    NMC_PARAM_CHOICE("type", type, "auto|table|graph",
                     "Give the samples or the true graph; auto is what the next element takes"),
    NMC_PARAM_INT("samples", samples, 1, 100000000, 200, "Rows of the table"),
    NMC_PARAM_INT("variables", variables, 1, 10000000, 20, "Columns of the table"),
    NMC_PARAM_INT("pairs", pairs, 0, 5000000, 5,
                  "Dependent pairs, as far as they fit: v1 and v2, v3 and v4, and so on"),
    NMC_PARAM_CHOICE("shape", shape, "mixed|line|parabola|wave|circle",
                     "How the second of a pair follows the first; mixed takes each in turn"),
    NMC_PARAM_DOUBLE("noise", noise, 0, 1e6, 0.1, "Standard deviation of the noise on a curve"),
    NMC_PARAM_DOUBLE("degree", degree, 0, 1000, 3,
                     "Mean number of neighbours in the Gaussian model"),
    NMC_PARAM_CHOICE("links", links, "mixed|none",
                     "Show the Gaussian variables through one-to-one functions, or as they are"),
    NMC_PARAM_DOUBLE("non-monotone", non_monotone, 0, 1, 0.5,
                     "The chance that a link is not monotone"),
    NMC_PARAM_DOUBLE("missing", missing, 0, 1, 0, "Share of the cells that are missing"),
    NMC_PARAM_INT("seed", seed, 0, G_MAXINT, 1, "Seed of the random numbers"),
};

typedef struct {
    const Settings *settings;
    double *cells;
} Filling;

static double follow(Shape shape, double x, NmcRandom *random)
{
    switch (shape) {
    case SHAPE_PARABOLA:
        return 2 * x * x - 1;
    case SHAPE_WAVE:
        return cos(2 * G_PI * x);
    case SHAPE_CIRCLE:
        return copysign(sqrt(1 - x * x), nmc_random_uniform(random) - 0.5);
    default:
        return x;
    }
}

static void fill_pair(gsize pair, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Filling *filling = data;
    const Settings *settings = filling->settings;
    const gsize m = settings->samples;
    const gsize width = MIN(2, settings->variables - 2 * pair);
    const Shape shape = settings->shape == SHAPE_MIXED ? (Shape)(SHAPE_LINE + pair % (N_SHAPES - 1))
                                                       : settings->shape;
    NmcRandom random = nmc_random_stream(settings->seed, pair);
    double *cells = filling->cells + 2 * pair * m;
    for (gsize i = 0; i < width * m && settings->model == MODEL_PAIRS; i++)
        cells[i] = i >= m && pair < (gsize)settings->pairs
                       ? follow(shape, cells[i - m], &random) +
                             settings->noise * nmc_random_normal(&random)
                       : 2 * nmc_random_uniform(&random) - 1;
    for (gsize i = 0; i < width * m && settings->missing > 0; i++)
        if (nmc_random_uniform(&random) < settings->missing)
            cells[i] = NAN;
}

static GArray *list_pairs(const Settings *settings)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    for (guint32 k = 0; k < (guint32)MIN(settings->pairs, settings->variables / 2); k++)
        g_array_append_vals(links, &(NmcLink){{2 * k, 2 * k + 1}, 1}, 1);
    return links;
}

static NmcValue *run(gconstpointer data, G_GNUC_UNUSED NmcValue *const *inputs, NmcJob *job,
                     GError **error)
{
    const Settings *settings = data;
    const gboolean gaussian = settings->model == MODEL_GAUSSIAN;
    const NmcLinkedModel model = {settings->variables, settings->degree, settings->links,
                                  settings->non_monotone, settings->seed};
    g_autoptr(GArray) links =
        gaussian ? nmc_linked_draw_graph(&model, error) : list_pairs(settings);
    if (!links)
        return NULL;
    g_auto(GStrv) names = nmc_table_generate_names("v", settings->variables);
    if (settings->type == TYPE_GRAPH ||
        (settings->type == TYPE_AUTO && nmc_job_get_wanted_type(job) == NMC_TYPE_GRAPH)) {
        g_autoptr(NmcTable) nodes = nmc_graph_plain_nodes(g_steal_pointer(&names));
        return (NmcValue *)nmc_edges_to_graph(links, NULL, 0, NULL, nodes, error);
    }
    Filling filling = {settings, NULL};
    g_autoptr(NmcTable) table =
        nmc_table_allocate(settings->samples, (const char *const *)names, &filling.cells, error);
    if (!table ||
        (gaussian &&
         !nmc_linked_draw_samples(&model, links, filling.cells, settings->samples, job, error)) ||
        !nmc_job_for_each(job, "generating", (settings->variables + 1) / 2, fill_pair, &filling,
                          error))
        return NULL;
    return NMC_VALUE(g_steal_pointer(&table));
}

static const NmcOperationInfo info = {
    .name = "testsrc",
    .summary = "Generate a table with planted pairs or a linked Gaussian model, or its true graph",
    .output = {.types = {nmc_table_get_type, nmc_graph_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcTestSrc, nmc_test_src, info)
