/* A square table of weights as a graph. Zero and a missing cell are no edge. */
#include <math.h>

#include "core/error.h"
#include "io/read/graph.h"

/* Rounding makes the two halves of a computed matrix differ. */
#define TOLERANCE 1e-6

static double weight_at(NmcTable *table, gsize row, gsize column)
{
    const double weight = nmc_table_get_column(table, column)[row];
    return isnan(weight) ? 0 : weight;
}

static gboolean agree(double a, double b)
{
    return fabs(a - b) <= TOLERANCE * MAX(fabs(a), fabs(b));
}

/* The row of each column, if rows and columns have the same names; otherwise NULL. */
static gsize *match_rows(NmcTable *table)
{
    const gsize n = nmc_table_get_n_rows(table);
    const char *const *ids = nmc_table_get_ids(table);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; ids && i < n; i++)
        g_hash_table_insert(places, (gpointer)ids[i], GSIZE_TO_POINTER(i + 1));
    g_autofree gsize *rows = g_new0(gsize, n + 1);
    for (gsize j = 0; j < n; j++) {
        rows[j] = GPOINTER_TO_SIZE(g_hash_table_lookup(places, nmc_table_get_names(table)[j]));
        if (rows[j]-- == 0)
            return NULL;
    }
    return g_steal_pointer(&rows);
}

/* Whether it is square and numeric. A short edge list can be that too, so @plainly also asks for
 * names that match, or for symmetry about a diagonal of zeros or of ones. */
gboolean nmc_table_is_weight_matrix(NmcTable *table, gboolean plainly)
{
    const gsize n = nmc_table_get_n_rows(table);
    if (n < 2 || n != nmc_table_get_n_columns(table))
        return FALSE;
    /* A blank corner shows that the first row and column are numbered names. */
    if (!nmc_table_get_ids(table) && isnan(nmc_table_get_column(table, 0)[0]) &&
        !isnan(nmc_table_get_column(table, 1)[1]))
        return FALSE;
    for (gsize j = 0; j < n; j++)
        if (nmc_table_get_levels(table, j))
            return FALSE;
    g_autofree gsize *rows = plainly ? match_rows(table) : NULL;
    if (!plainly || rows)
        return TRUE;
    const double diagonal = weight_at(table, 0, 0);
    gboolean symmetric = TRUE;
    gboolean upper = TRUE;
    for (gsize i = 0; i < n; i++) {
        if (weight_at(table, i, i) != diagonal)
            return FALSE;
        for (gsize j = 0; j < i; j++) {
            symmetric = symmetric && agree(weight_at(table, i, j), weight_at(table, j, i));
            upper = upper && weight_at(table, i, j) == 0;
        }
    }
    return (symmetric || upper) && (diagonal == 0 || diagonal == 1);
}

static gboolean add_pair(NmcEdgePile *pile, NmcEdge ends, double a, double b, GStrv names,
                         GError **error)
{
    if (isinf(a) || isinf(b))
        return nmc_fail(error, NMC_ERROR_DATA, "the weight between '%s' and '%s' is infinite",
                        names[ends.source], names[ends.target]);
    if (a != 0 && b != 0 && !agree(a, b))
        return nmc_fail(error, NMC_ERROR_DATA,
                        "the matrix is not symmetric: between '%s' and '%s' it has %g and %g",
                        names[ends.source], names[ends.target], a, b);
    return (a == 0 && b == 0) || nmc_edge_pile_add(pile, ends, a != 0 ? a : b, error);
}

/* One triangle is enough. Unless the columns are @named, the nodes are named 1 to n. */
NmcGraph *nmc_weight_matrix_to_graph(NmcTable *table, gboolean named, GPtrArray *remarks,
                                     GError **error)
{
    const gsize n = nmc_table_get_n_rows(table);
    g_auto(GStrv) names =
        named ? g_strdupv((GStrv)nmc_table_get_names(table)) : nmc_table_generate_names("", n);
    g_autofree gsize *rows = match_rows(table);
    g_auto(NmcEdgePile) pile = nmc_edge_pile_new('.');
    gsize n_loops = 0;
    gsize n_one_way = 0;
    for (guint32 i = 0; i < n; i++) {
        const gsize row = rows ? rows[i] : i;
        n_loops += weight_at(table, row, i) != 0;
        for (guint32 j = i + 1; j < n; j++) {
            const double a = weight_at(table, row, j);
            const double b = weight_at(table, rows ? rows[j] : j, i);
            n_one_way += (a == 0) != (b == 0);
            if (!add_pair(&pile, (NmcEdge){i, j}, a, b, names, error))
                return NULL;
        }
    }
    nmc_remark(remarks, "read the graph as a matrix of weights between %zu nodes%s", n,
               n_loops > 0 ? ", without its diagonal" : "");
    if (n_one_way > 0)
        nmc_remark(remarks, "weights on one side of the diagonal only, taken as edges: %zu",
                   n_one_way);
    if (nmc_table_get_ids(table) && !rows)
        nmc_remark(remarks, "the rows are not named as the columns are, and were matched by place");
    return nmc_edge_pile_finish(&pile, g_steal_pointer(&names), TRUE, error);
}
