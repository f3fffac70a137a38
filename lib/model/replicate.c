#include "model/replicate.h"

#include <math.h>

#include "core/distribution.h"
#include "kernels/dispatch.h"

#define EDGES_PER_TASK 64
/* A column whose variance is below this share of its mean square is constant. */
#define FLAT 1e-12

enum {
    CORRELATION,
    FITTED,
    N,
    P,
    Q,
};

static const char *const names[] = {"correlation", "fitted", "n", "p", "q", NULL};

typedef struct {
    double sum; /* NaN if a cell is missing */
    double squares;
} Moments;

typedef struct {
    NmcTable *transformed;
    const Moments *moments;
    const NmcEdge *edges;
    gsize n_edges;
    double *cells;
} Testing;

static void test_edge(const Testing *testing, gsize edge)
{
    const NmcEdge ends = testing->edges[edge];
    const gsize m = nmc_table_get_n_rows(testing->transformed);
    const double *x = nmc_table_get_column(testing->transformed, ends.source);
    const double *y = nmc_table_get_column(testing->transformed, ends.target);
    Moments a = testing->moments[ends.source];
    Moments b = testing->moments[ends.target];
    double n = (double)m;
    double products = nmc_kernels()->dot(x, y, m);
    if (isnan(products)) {
        a = b = (Moments){0, 0};
        n = products = 0;
        for (gsize s = 0; s < m; s++) {
            if (isnan(x[s] * y[s]))
                continue;
            a = (Moments){a.sum + x[s], a.squares + x[s] * x[s]};
            b = (Moments){b.sum + y[s], b.squares + y[s] * y[s]};
            products += x[s] * y[s];
            n++;
        }
    }
    const double spread_a = a.squares - a.sum * a.sum / n;
    const double spread_b = b.squares - b.sum * b.sum / n;
    const gboolean defined = n >= 3 && spread_a > FLAT * a.squares && spread_b > FLAT * b.squares;
    const double r = (products - a.sum * b.sum / n) / sqrt(spread_a * spread_b);
    testing->cells[CORRELATION * testing->n_edges + edge] = defined ? CLAMP(r, -1, 1) : NAN;
    testing->cells[N * testing->n_edges + edge] = n;
    testing->cells[P * testing->n_edges + edge] = defined ? nmc_correlation_p(r, n - 2) : 1;
}

static void test_edges(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Testing *testing = data;
    for (gsize e = task * EDGES_PER_TASK; e < MIN((task + 1) * EDGES_PER_TASK, testing->n_edges);
         e++)
        test_edge(testing, e);
}

/* The edges whose ends are both in the new table, with their @correlations in the fit. */
static void list_edges(NmcGraph *fitted, const gssize *columns, guint32 n_columns, GArray *edges,
                       GArray *correlations)
{
    for (guint32 i = 0; !fitted && i < n_columns; i++) {
        for (guint32 j = i + 1; j < n_columns; j++) {
            g_array_append_vals(edges, &(NmcEdge){i, j}, 1);
            g_array_append_vals(correlations, &(double){NAN}, 1);
        }
    }
    gsize n_edges = 0;
    const NmcEdge *all = fitted ? nmc_graph_get_edges(fitted, &n_edges) : NULL;
    const double *saved =
        fitted ? nmc_table_find_column(nmc_graph_get_attributes(fitted), "correlation") : NULL;
    for (gsize e = 0; e < n_edges; e++) {
        const gssize source = columns[all[e].source];
        const gssize target = columns[all[e].target];
        if (source < 0 || target < 0)
            continue;
        g_array_append_vals(edges, &(NmcEdge){(guint32)source, (guint32)target}, 1);
        g_array_append_val(correlations, saved[e]);
    }
}

/* Pearson's correlation and test of each edge of @fitted, or of every pair if that is NULL, on the
 * rows where both ends are present. @columns gives each node's column in @transformed, or -1. */
NmcGraph *nmc_replicate_edges(NmcGraph *fitted, NmcTable *transformed, const gssize *columns,
                              NmcJob *job, GError **error)
{
    const gsize n_columns = nmc_table_get_n_columns(transformed);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(NmcEdge));
    g_autoptr(GArray) correlations = g_array_new(FALSE, FALSE, sizeof(double));
    list_edges(fitted, columns, (guint32)n_columns, edges, correlations);
    g_autofree Moments *moments = g_new0(Moments, n_columns);
    for (gsize j = 0; j < n_columns; j++) {
        const double *x = nmc_table_get_column(transformed, j);
        for (gsize s = 0; s < nmc_table_get_n_rows(transformed); s++)
            moments[j] = (Moments){moments[j].sum + x[s], moments[j].squares + x[s] * x[s]};
    }

    const gsize n = edges->len;
    Testing testing = {transformed, moments, (const NmcEdge *)edges->data, n, NULL};
    g_autoptr(NmcTable) attributes = nmc_table_allocate(n, names, &testing.cells, error);
    if (!attributes ||
        !nmc_job_for_each(job, "correlating", (n + EDGES_PER_TASK - 1) / EDGES_PER_TASK, test_edges,
                          &testing, error))
        return NULL;
    for (gsize e = 0; e < n; e++)
        testing.cells[FITTED * n + e] = g_array_index(correlations, double, e);
    nmc_benjamini_hochberg(testing.cells + P * n, n, (double)n, testing.cells + Q * n);
    g_autoptr(NmcTable) nodes =
        nmc_graph_plain_nodes(g_strdupv((GStrv)nmc_table_get_names(transformed)));
    return nmc_graph_new(nodes, g_array_steal(edges, NULL), attributes);
}
