/* NMC of jointly Gaussian variables. In the Hermite basis an edge's block is diag(ρ, ρ², …). Since
 * |ρ|ᵏ ≤ ρ² for k ≥ 2, moving all of a transform's weight on higher degrees to the second never
 * loses. So two degrees hold an optimum over all transforms, and a bound on them bounds all. */
#include <math.h>
#include <string.h>

#include "correlation/pair/edges.h"
#include "data/result.h"
#include "gaussian/correlation-matrix.h"
#include "gaussian/cut.h"
#include "operations.h"
#include "relaxation/cholesky.h"

#define ROUNDED_STARTS 8
#define POLISH_TOLERANCE 1e-11
/* More than the relative rounding error of a sum over edges. */
#define SUM_ERROR 1e-11

typedef struct {
    int degree;
    gboolean samples;
    NmcCutSettings cut;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_INT("degree", degree, 1, 100, 2,
                  "Highest Hermite polynomial; 1 is linear, and none above 2 can add anything"),
    NMC_PARAM_FLAG("samples", samples, "The input is a table of samples, not a matrix"),
    NMC_CUT_PARAMS,
};

typedef struct {
    const NmcCorrelationMatrix *r;
    const GArray *links;  /* NULL for the complete graph */
    const guint8 *pinned; /* NULL, or the nodes whose linear row is left out of a matrix */
} Problem;

typedef struct {
    gsize next;
    gsize a;
    gsize b;
    double rho;
    double weight;
} Edge;

/* Steps through the edges, from an @edge of zeros. */
static inline gboolean next_edge(const Problem *problem, Edge *edge)
{
    if (problem->links) {
        if (edge->next == problem->links->len)
            return FALSE;
        const NmcLink *link = &g_array_index(problem->links, NmcLink, edge->next++);
        *edge = (Edge){edge->next, link->ends.source, link->ends.target, 0, link->value};
    } else if (++edge->b == problem->r->n) {
        edge->b = ++edge->a + 1;
    }
    if (edge->b == problem->r->n)
        return FALSE;
    edge->weight = problem->links ? edge->weight : 1;
    edge->rho = problem->r->cells[edge->a * problem->r->n + edge->b];
    return TRUE;
}

static void list_blocks(NmcBlockMatrix *matrix, gconstpointer data)
{
    const Problem *problem = data;
    for (Edge e = {0}; next_edge(problem, &e);) {
        const gboolean pinned = problem->pinned && (problem->pinned[e.a] || problem->pinned[e.b]);
        const double block[] = {pinned ? 0 : e.rho, 0, 0, e.rho * e.rho};
        nmc_block_matrix_add(matrix, e.a, e.b, e.weight, block, 2);
    }
}

static NmcBlockMatrix *build_quadratic(const Problem *problem, GError **error)
{
    g_autofree guint32 *dims = g_new(guint32, problem->r->n);
    for (gsize i = 0; i < problem->r->n; i++)
        dims[i] = 2;
    return nmc_block_matrix_new(problem->r->n, dims, list_blocks, problem, error);
}

/* @point has each variable's two coefficients. */
static double evaluate(const Problem *problem, const double *point)
{
    double sum = 0;
    for (Edge e = {0}; next_edge(problem, &e);)
        sum += e.weight * e.rho *
               (point[2 * e.a] * point[2 * e.b] + e.rho * point[2 * e.a + 1] * point[2 * e.b + 1]);
    return sum;
}

/* With λᵢ = Σⱼ sᵢsⱼwᵢⱼρᵢⱼ, the signs are optimal if Λ − C is positive semidefinite. They are a null
 * vector of it, so that holds if it is definite once a linear row of each part is left out. */
static gboolean prove_linear(Problem problem, const NmcBlockMatrix *linear, const gint8 *signs,
                             gboolean *proved, NmcJob *job, GError **error)
{
    const gsize n = problem.r->n;
    g_autofree double *multipliers = g_new0(double, n);
    *proved = TRUE; /* if every edge has the most that it could */
    for (Edge e = {0}; next_edge(&problem, &e);) {
        const double term = signs[e.a] * signs[e.b] * e.weight * e.rho;
        multipliers[e.a] += term - SUM_ERROR * fabs(term);
        multipliers[e.b] += term - SUM_ERROR * fabs(term);
        *proved = *proved && term >= 0;
    }
    if (*proved)
        return TRUE;
    g_autofree guint32 *parts = g_new(guint32, n);
    g_autofree guint8 *pinned = g_new0(guint8, n);
    nmc_block_matrix_label_parts(linear, parts);
    for (gsize i = 0, n_seen = 0; i < n; i++)
        n_seen += pinned[i] = parts[i] == n_seen;
    problem.pinned = pinned;
    g_autoptr(NmcBlockMatrix) matrix = build_quadratic(&problem, error);
    if (!matrix)
        return FALSE;
    for (gsize i = 0; i < n; i++)
        multipliers[i] /= matrix->unit;
    g_autoptr(NmcCholesky) cholesky = nmc_cholesky_new(matrix, NMC_MOST_PROOF_COST);
    *proved = cholesky && nmc_cholesky_proves(cholesky, multipliers, job);
    return nmc_job_check(job, error);
}

typedef struct {
    double *point;
    double value;
    double bound;
} Solution;

typedef struct {
    const Problem *problem;
    const NmcRelaxation *relaxation;
    const NmcRelaxationSettings *settings;
    NmcJob *job;
    double *points; /* [start][variable][2] */
    double values[ROUNDED_STARTS + 1];
    gboolean converged[ROUNDED_STARTS + 1];
} Starts;

/* The first start is the second polynomial for every variable. The rest round the relaxation. */
static void climb(gsize start, G_GNUC_UNUSED guint thread, gpointer data)
{
    Starts *starts = data;
    const gsize n = starts->problem->r->n;
    double *point = starts->points + start * 2 * n;
    NmcRandom random = nmc_random_stream(starts->settings->seed, ~(guint64)start);
    if (start > 0)
        nmc_relaxation_round(starts->relaxation, &random, point);
    for (gsize i = 0; i < n; i++)
        point[2 * i + 1] = start > 0 ? fabs(point[2 * i + 1]) : 1;
    const NmcRelaxationSettings settings = {NMC_RANK_ONE, POLISH_TOLERANCE,
                                            starts->settings->max_sweeps, 0};
    GError *error = NULL;
    g_autoptr(NmcRelaxation) top =
        nmc_relaxation_solve(starts->relaxation->matrix, point, &settings, starts->job, &error);
    if (!top) {
        nmc_job_fail(starts->job, error);
        return;
    }
    nmc_relaxation_round(top, &random, point);
    for (gsize i = 0; i < n; i++)
        point[2 * i + 1] = fabs(point[2 * i + 1]);
    starts->values[start] = evaluate(starts->problem, point);
    starts->converged[start] = top->converged;
}

/* Replaces the linear @solution with a better one, if there is one, and bounds the best. */
static gboolean solve_quadratic(const Problem *problem, const Settings *settings,
                                Solution *solution, NmcJob *job, GError **error)
{
    const gsize n = problem->r->n;
    g_autoptr(NmcBlockMatrix) matrix = build_quadratic(problem, error);
    g_autoptr(NmcRelaxation) relaxation =
        matrix
            ? nmc_relaxation_solve(matrix, solution->point, &settings->cut.relaxation, job, error)
            : NULL;
    g_autofree double *points = g_new0(double, 2 * n * (ROUNDED_STARTS + 1));
    Starts starts = {problem, relaxation, &settings->cut.relaxation, job, points, {0}, {0}};
    if (!relaxation || !nmc_job_for_each(job, NULL, ROUNDED_STARTS + 1, climb, &starts, error))
        return FALSE;
    gboolean converged = TRUE;
    for (gsize start = 0; start <= ROUNDED_STARTS; start++) {
        if (starts.values[start] <= solution->value * (1 + SUM_ERROR))
            continue;
        memcpy(solution->point, points + start * 2 * n, 2 * n * sizeof(double));
        solution->value = starts.values[start];
        converged = starts.converged[start];
    }
    relaxation->converged = relaxation->converged && converged;
    nmc_cut_record(relaxation, job);
    return nmc_cut_bound(relaxation, &solution->bound, job, error);
}

/* Negating the linear coefficients of a whole part changes nothing, so they follow its signs. */
static void orient(double *point, const gint8 *signs, const NmcBlockMatrix *linear)
{
    const gsize n = linear->sparse.n_nodes;
    g_autofree guint32 *parts = g_new(guint32, n);
    g_autofree double *agreement = g_new0(double, nmc_block_matrix_label_parts(linear, parts));
    for (gsize i = 0; i < n; i++) {
        if (linear->strengths[i] == 0) {
            point[2 * i] = 1;
            point[2 * i + 1] = 0;
        }
        agreement[parts[i]] += signs[i] * point[2 * i];
    }
    for (gsize i = 0; i < n; i++)
        point[2 * i] = (agreement[parts[i]] < 0 ? -point[2 * i] : point[2 * i]) + 0.0;
}

static NmcValue *tabulate(const NmcCorrelationMatrix *r, const gint8 *signs, const double *point,
                          gsize degree, GError **error)
{
    g_auto(GStrv) names = g_new0(char *, degree + 2);
    for (gsize k = 0; k <= degree; k++)
        names[k] = k > 0 ? g_strdup_printf("h%zu", k) : g_strdup("sign");
    double *cells;
    g_autoptr(NmcTable) nodes = nmc_table_allocate(r->n, (const char *const *)names, &cells, error);
    if (!nodes)
        return NULL;
    for (gsize k = 0; k <= degree; k++)
        for (gsize i = 0; i < r->n; i++)
            cells[k * r->n + i] = k == 0 ? signs[i] : k <= 2 ? point[2 * i + k - 1] : 0;
    nmc_table_take_ids(nodes, "name", g_strdupv(r->names));
    NmcResult *result = nmc_result_new();
    nmc_result_add(result, "nodes.tsv", NMC_VALUE(nodes));
    return NMC_VALUE(result);
}

static NmcValue *solve(const Problem *problem, const Settings *settings, NmcJob *job,
                       GError **error)
{
    const gsize n = problem->r->n;
    g_autofree gint8 *signs = g_new(gint8, n);
    g_autoptr(NmcBlockMatrix) linear = nmc_block_matrix_new(n, NULL, list_blocks, problem, error);
    g_autoptr(NmcRelaxation) relaxation =
        linear ? nmc_cut_solve(linear, &settings->cut, signs, job, error) : NULL;
    gboolean optimal = FALSE;
    if (!relaxation || !prove_linear(*problem, linear, signs, &optimal, job, error))
        return NULL;
    g_autofree double *point = g_new0(double, 2 * n);
    for (gsize i = 0; i < n; i++)
        point[2 * i] = signs[i];
    const double linear_value = evaluate(problem, point);
    Solution solution = {point, linear_value, linear_value * (1 + SUM_ERROR)};
    if (optimal) {
        nmc_job_record(job, "converged", g_variant_new_boolean(TRUE));
    } else if (settings->degree == 1) {
        nmc_cut_record(relaxation, job);
        if (!nmc_cut_bound(relaxation, &solution.bound, job, error))
            return NULL;
    } else if (!solve_quadratic(problem, settings, &solution, job, error)) {
        return NULL;
    }
    orient(point, signs, linear);

    if (optimal)
        nmc_job_note(job, "linear transforms are proved optimal, with the value %.9g",
                     linear_value);
    else
        nmc_job_note(job,
                     "the value is %.9g, against %.9g for linear transforms and a bound of %.9g",
                     solution.value, linear_value, solution.bound);
    nmc_job_record(job, "value", g_variant_new_double(solution.value));
    nmc_job_record(job, "linear_value", g_variant_new_double(linear_value));
    nmc_job_record(job, "upper_bound", g_variant_new_double(solution.bound));
    nmc_job_record(job, "linear_is_optimal", g_variant_new_boolean(optimal));
    return tabulate(problem->r, signs, point, settings->degree, error);
}

static gboolean check_weights(const Problem *problem, GError **error)
{
    for (Edge e = {0}; problem->links && next_edge(problem, &e);)
        if (e.weight < 0)
            return nmc_fail(error, NMC_ERROR_DATA,
                            "Gaussian NMC needs weights that are not negative, and the edge "
                            "between '%s' and '%s' has %g",
                            problem->r->names[e.a], problem->r->names[e.b], e.weight);
    return TRUE;
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcTable *table = NMC_TABLE(inputs[0]);
    g_auto(NmcCorrelationMatrix) r = {0};
    if (!(settings->samples ? nmc_correlation_matrix_estimate(&r, table, job, error)
                            : nmc_correlation_matrix_read(&r, table, job, error)))
        return NULL;
    g_autoptr(GArray) links =
        inputs[1] ? nmc_edges_match_names(NMC_GRAPH(inputs[1]), (const char *const *)r.names, TRUE,
                                          job, error)
                  : NULL;
    const Problem problem = {&r, links, NULL};
    if ((inputs[1] && !links) || !check_weights(&problem, error))
        return NULL;
    nmc_job_record(job, "edges", g_variant_new_uint64(links ? links->len : r.n * (r.n - 1) / 2));
    return solve(&problem, settings, job, error);
}

static const NmcOperationInfo info = {
    .name = "gaussian",
    .summary = "Solve NMC for jointly Gaussian variables, from their correlations",
    .inputs = {{"sink", {nmc_table_get_type}, FALSE}, {"graph", {nmc_graph_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcGaussian, nmc_gaussian, info)
