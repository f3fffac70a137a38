/* A plugin of your own. One declaration makes the element nmcdifferences, with checked properties,
 * help, threads, progress and cancellation.
 *
 *     cc -shared -fPIC differences.c -o libgstdifferences.so $(pkg-config --cflags --libs
 * nmcgst-1.0) GST_PLUGIN_PATH=. nmc inspect differences
 */
#include <math.h>
#include <nmc/nmc-gst.h>

#define PACKAGE "example"

typedef struct {
    int lag;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_INT("lag", lag, 1, 1000, 1, "How many rows back to look"),
};

typedef struct {
    NmcTable *table;
    gsize lag;
    double *cells;
} Work;

static void subtract(gsize column, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Work *work = data;
    const gsize n_rows = nmc_table_get_n_rows(work->table);
    const double *x = nmc_table_get_column(work->table, column);
    for (gsize i = 0; i < n_rows; i++)
        work->cells[column * n_rows + i] = i < work->lag ? NAN : x[i] - x[i - work->lag];
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcTable *table = NMC_TABLE(inputs[0]);
    const char *const *names = nmc_table_get_names(table);
    for (gsize j = 0; names[j]; j++) {
        if (nmc_table_get_levels(table, j)) {
            nmc_error_set(error, NMC_ERROR_DATA, "%s is categorical; leave it out", names[j]);
            return NULL;
        }
    }
    Work work = {table, settings->lag, NULL};
    g_autoptr(NmcTable) changes =
        nmc_table_allocate(nmc_table_get_n_rows(table), names, &work.cells, error);
    if (!changes || !nmc_job_for_each(job, "subtracting", nmc_table_get_n_columns(table), subtract,
                                      &work, error))
        return NULL;
    if (nmc_table_get_ids(table) && !nmc_table_set_ids(changes, nmc_table_get_ids(table), error))
        return NULL;
    return NMC_VALUE(g_steal_pointer(&changes));
}

static const NmcOperationInfo info = {
    .name = "differences",
    .summary = "Replace each variable of a time series by its changes",
    .inputs = {{"sink", {nmc_table_get_type}, FALSE}},
    .output = {.types = {nmc_table_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

GType example_differences_get_type(void);
NMC_DEFINE_OPERATION(ExampleDifferences, example_differences, info)

static gboolean plugin_init(GstPlugin *plugin)
{
    return nmc_gst_element_register(plugin, example_differences_get_type());
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, differences, "Changes of time series",
                  plugin_init, "1.0", "LGPL", PACKAGE, "Unknown package origin")
