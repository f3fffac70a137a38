/* The plugin that links igraph, and its element nmcmodules. */
#include "config.h"
#include "element.h"
#include "leiden.h"
#include "modules/modules.h"

#define PACKAGE "nmc"

typedef NmcModulesSettings Settings;

static const NmcParam params[] = {
    NMC_PARAM_DOUBLE("resolution", partition.resolution, 0.001, 1000, 1,
                     "Leiden's resolution; a higher one gives more and smaller modules"),
    NMC_PARAM_INT("min-size", partition.min_size, 2, G_MAXINT, 5,
                  "The fewest variables in a module"),
    NMC_PARAM_DOUBLE("min-membership", partition.min_membership, 0, 1, 0.3,
                     "A variable whose correlation with its module's score is weaker leaves it"),
    NMC_PARAM_DOUBLE("merge", partition.merge, 0, 1, 0.85,
                     "Merge the modules whose scores correlate above this; 1 merges none"),
    NMC_PARAM_INT("hubs", hubs, 1, 1000, 3, "Hubs to name in each module"),
    NMC_PARAM_FLAG(
        "keep-folded", keep_folded,
        "Keep the network's transforms even where a score is U-shaped in its module's factor"),
    NMC_PARAM_CHOICE("linear", linear, "pearson|spearman",
                     "The correlation of the linear network that modules are compared with"),
    NMC_PARAM_INT("seed", partition.seed, 0, G_MAXINT, 1, "Seed of the random starts"),
};

static NmcValue *run(gconstpointer settings, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    return (NmcValue *)nmc_modules_find(NMC_RESULT(inputs[0]), (NmcTable *)inputs[1],
                                        (NmcBasis *)inputs[2], nmc_leiden, settings, job, error);
}

static const NmcOperationInfo info = {
    .name = "modules",
    .summary = "Find a network's modules, with their scores and hubs",
    .inputs = {{"sink", {nmc_result_get_type}, FALSE},
               {"table", {nmc_table_get_type}, TRUE},
               {"basis", {nmc_basis_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_API GType nmc_modules_get_type(void);
NMC_DEFINE_OPERATION(NmcModules, nmc_modules, info)

static gboolean plugin_init(GstPlugin *plugin)
{
    return nmc_gst_element_register(plugin, nmc_modules_get_type());
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, nmcigraph,
                  "Modules of networks, with igraph", plugin_init, NMC_VERSION, "GPL", PACKAGE,
                  "Unknown package origin")
