#include "cca/ranking.h"

#include <math.h>

#include "core/sort.h"
#include "kernels/dispatch.h"

typedef enum {
    COLUMN_COMPONENT,
    COLUMN_PATHWAY,
    COLUMN_SIZE,
    COLUMN_SHARE,
    COLUMN_ROUGHNESS,
    COLUMN_ENRICHMENT,
    N_COLUMNS,
} Column;

static const char *const headings[] = {"component", "pathway",    "size", "share",
                                       "roughness", "enrichment", NULL};

typedef struct {
    double cells[N_COLUMNS];
} Row;

/* Against a pathway's size, which alone would give it a share. */
static guint64 key_by_excess(gconstpointer data)
{
    const double *cells = ((const Row *)data)->cells;
    return nmc_sort_key((1 - cells[COLUMN_ENRICHMENT]) * sqrt(cells[COLUMN_SIZE]));
}

static guint64 key_by_share(gconstpointer row)
{
    return nmc_sort_key(-((const Row *)row)->cells[COLUMN_SHARE]);
}

static Row describe(const NmcPathway *pathway, const double *weights, double whole, gsize p)
{
    const guint32 *members = (const guint32 *)pathway->members->data;
    const double size = pathway->members->len;
    double sum = 0;
    double part = 0;
    for (guint i = 0; i < pathway->members->len; i++) {
        sum += weights[members[i]];
        part += weights[members[i]] * weights[members[i]];
    }
    double rough = pathway->links ? 0 : MAX(part - sum * sum / size, 0);
    for (guint e = 0; pathway->links && e < pathway->links->len; e++) {
        const NmcLink *link = &g_array_index(pathway->links, NmcLink, e);
        const double other = copysign(1, link->value) * weights[members[link->ends.target]];
        rough += fabs(link->value) * pow(weights[members[link->ends.source]] - other, 2);
    }
    const double share = part > 0 ? part / whole : 0;
    return (Row){{[COLUMN_SIZE] = size,
                  [COLUMN_SHARE] = share,
                  [COLUMN_ROUGHNESS] = part > 0 ? rough / part : 0,
                  [COLUMN_ENRICHMENT] = share * p / size}};
}

static void add_component(GArray *rows, const NmcPathways *pathways, const double *weights,
                          const double *shares, gsize component)
{
    const gsize p = pathways->n_variables;
    const double whole = nmc_kernels()->dot(weights, weights, p);
    const guint first = rows->len;
    for (gsize set = 0; set < nmc_sets_get_count(pathways->sets); set++) {
        const gssize index = pathways->of_set[set];
        if (index < 0)
            continue;
        Row row = describe(nmc_pathways_get(pathways, index), weights, whole, p);
        row.cells[COLUMN_COMPONENT] = component + 1;
        row.cells[COLUMN_PATHWAY] = set;
        row.cells[COLUMN_SHARE] = MIN(shares ? shares[index] : row.cells[COLUMN_SHARE], 1);
        g_array_append_val(rows, row);
    }
    Row *added = &g_array_index(rows, Row, first);
    nmc_sort_records(added, rows->len - first, sizeof(Row), key_by_excess);
    if (shares)
        nmc_sort_records(added, rows->len - first, sizeof(Row), key_by_share);
}

/* @weights is [component][variable]. @shares, [component][distinct pathway], comes from the group
 * penalty; without it a pathway's share is all that its variables have. */
NmcTable *nmc_pathways_rank(const NmcPathways *pathways, const double *weights,
                            const double *shares, gsize n_components, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (gsize k = 0; k < n_components; k++)
        add_component(rows, pathways, weights + k * pathways->n_variables,
                      shares ? shares + k * pathways->distinct->len : NULL, k);
    double *cells;
    NmcTable *table = nmc_table_allocate(rows->len, headings, &cells, error);
    if (!table)
        return NULL;
    for (Column c = 0; c < N_COLUMNS; c++)
        for (guint r = 0; r < rows->len; r++)
            cells[(gsize)c * rows->len + r] = g_array_index(rows, Row, r).cells[c];
    const gsize n_sets = nmc_sets_get_count(pathways->sets);
    GStrv names = g_new0(char *, n_sets + 1);
    for (gsize set = 0; set < n_sets; set++)
        names[set] = g_strdup(nmc_sets_get_name(pathways->sets, set));
    nmc_table_take_levels(table, COLUMN_PATHWAY, names);
    return table;
}
