/* A pair's law under permutation depends only on its margins: the counts in each variable's cells
 * on the rows that they share. Edges with equal margins form a class and share their permutations.
 * Numbers without ties or gaps make one class, however many edges there are. */
#include "correlation/pair/permutation.h"

#include <math.h>
#include <string.h>

#include "core/random.h"
#include "core/sort.h"
#include "core/team.h"

#define SAMPLES_PER_TASK 1000000
#define ROUNDING 1e-9 /* statistics this close are a tie, which counts against the edge */

typedef struct {
    double log_p; /* observed */
    NmcEdge ends;
    guint32 edge;
    guint32 group;
} Member;

/* Its members are consecutive, by rising log p. */
typedef struct {
    gsize first;
    gsize end;
} Class;

typedef struct {
    const NmcBasis *basis;
    NmcPairPool *pool;
    GArray *members;
    GArray *classes;
    gsize n_permutations;
    gsize per_task;
    gsize tasks_per_class;
    guint64 seed;
    guint64 *counts; /* for each member, the draws that beat it but not the one before it */
} Work;

typedef struct {
    guint32 counts[2][NMC_MAX_CELLS + 1];
    gsize n;
} Margins;

static void find_margins(Margins *margins, const NmcBasis *basis, NmcEdge ends)
{
    const NmcVariable *a = &basis->variables[ends.source];
    const NmcVariable *b = &basis->variables[ends.target];
    const gsize height = a->test.lookup->n_cells;
    const gsize width = b->test.lookup->n_cells;
    memcpy(margins->counts[0], a->test.lookup->counts, height * sizeof(guint32));
    memcpy(margins->counts[1], b->test.lookup->counts, width * sizeof(guint32));
    margins->counts[0][height] = margins->counts[1][width] = 0;
    margins->n = basis->n_samples;
    if (!nmc_basis_has_gaps(basis, a) && !nmc_basis_has_gaps(basis, b))
        return;
    for (gsize s = 0; s < basis->n_samples; s++) {
        if (a->test.codes[s] == height || b->test.codes[s] == width) {
            margins->counts[0][a->test.codes[s]] -= a->test.codes[s] != height;
            margins->counts[1][b->test.codes[s]] -= b->test.codes[s] != width;
            margins->n--;
        }
    }
}

/* All that a pair's law depends on. */
static GBytes *describe_class(const NmcBasis *basis, NmcEdge ends, const Margins *margins)
{
    GByteArray *key = g_byte_array_new();
    for (gsize side = 0; side < 2; side++) {
        const NmcLookup *lookup = basis->variables[side ? ends.target : ends.source].test.lookup;
        const guint8 shape[] = {(guint8)lookup->smooth, (guint8)lookup->n_cells};
        const guint size = lookup->n_cells * sizeof(guint32);
        g_byte_array_append(key, shape, sizeof shape);
        g_byte_array_append(key, (const guint8 *)lookup->counts, size);
        g_byte_array_append(key, (const guint8 *)margins->counts[side], size);
    }
    return g_byte_array_free_to_bytes(key);
}

static guint64 key_by_group(gconstpointer member)
{
    return ((const Member *)member)->group;
}

static void form_classes(Work *work, NmcJob *job)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Member *members = (Member *)work->members->data;
    const gsize count = work->members->len;
    for (gsize e = 0; e < count && !nmc_job_is_stopped(job); e++) {
        Margins margins;
        find_margins(&margins, work->basis, members[e].ends);
        g_autoptr(GBytes) key = describe_class(work->basis, members[e].ends, &margins);
        members[e].group = GPOINTER_TO_UINT(g_hash_table_lookup(groups, key));
        if (members[e].group == 0) {
            members[e].group = g_hash_table_size(groups) + 1;
            g_hash_table_insert(groups, g_steal_pointer(&key), GUINT_TO_POINTER(members[e].group));
        }
    }
    nmc_sort_records(members, count, sizeof(Member), nmc_sort_leading_double);
    nmc_sort_records(members, count, sizeof(Member), key_by_group);
    for (Class group = {0}; group.first < count; group.first = group.end) {
        while (group.end < count && members[group.end].group == members[group.first].group)
            group.end++;
        g_array_append_val(work->classes, group);
    }
}

/* The shared rows in the order of their cells, and then the others as missing. */
static void write_sorted(NmcCode *codes, const guint32 *counts, gsize n_cells, gsize n_samples)
{
    memset(codes, (int)n_cells, n_samples);
    for (gsize c = 0; c < n_cells; codes += counts[c++])
        memset(codes, (int)c, counts[c]);
}

static void count_draw(const Work *work, Class group, double log_p)
{
    const Member *members = (const Member *)work->members->data;
    const double limit = log_p * (1 + ROUNDING) - ROUNDING;
    gsize first = group.first;
    for (gsize end = group.end; first < end;) {
        const gsize middle = (first + end) / 2;
        if (members[middle].log_p < limit)
            first = middle + 1;
        else
            end = middle;
    }
    if (first < group.end) {
#pragma omp atomic
        work->counts[first]++;
    }
}

static void permute(gsize task, guint thread, gpointer data)
{
    const Work *work = data;
    const NmcBasis *basis = work->basis;
    const gsize m = basis->n_samples;
    const Class group = g_array_index(work->classes, Class, task / work->tasks_per_class);
    const NmcEdge ends = g_array_index(work->members, Member, group.first).ends;
    Margins margins;
    find_margins(&margins, basis, ends);
    g_autofree NmcCode *fixed = g_new(NmcCode, 2 * m);
    NmcCode *moving = fixed + m;
    write_sorted(fixed, margins.counts[0], basis->variables[ends.source].test.lookup->n_cells, m);
    write_sorted(moving, margins.counts[1], basis->variables[ends.target].test.lookup->n_cells, m);

    const gsize part = task % work->tasks_per_class;
    g_autoptr(GBytes) key = describe_class(basis, ends, &margins);
    NmcRandom random = nmc_random_stream(work->seed << 32 | g_bytes_hash(key), part);
    NmcPairWork *pair = nmc_pair_pool_get(work->pool, thread);
    const gsize n_draws = MIN(work->per_task, work->n_permutations - part * work->per_task);
    for (gsize draw = 0; draw < n_draws; draw++) {
        /* The first cell takes what is left over, in any order. */
        for (gsize i = margins.n; i > margins.counts[0][0]; i--) {
            const gsize j = (guint32)(nmc_random_uniform(&random) * (double)(guint32)i);
            const NmcCode code = moving[j];
            moving[j] = moving[i - 1];
            moving[i - 1] = code;
        }
        count_draw(work, group, nmc_pair_test_codes(pair, ends, fixed, moving));
    }
}

static void observe(gpointer record, guint thread, gpointer data)
{
    Member *member = record;
    member->log_p = nmc_pair_test(nmc_pair_pool_get(data, thread), member->ends);
}

/* Sets @p, for each of @edges, to (1 + the permutations that are as extreme)/(1 + all). The
 * statistic is the pair's p-value. */
gboolean nmc_permutation_test(const NmcBasis *basis, const NmcEdge *edges, gsize n_edges,
                              gsize n_permutations, guint64 seed, double *p, NmcJob *job,
                              GError **error)
{
    g_autoptr(NmcPairPool) pool = nmc_pair_pool_new(basis, job);
    g_autoptr(GArray) members = g_array_sized_new(FALSE, FALSE, sizeof(Member), n_edges);
    g_autoptr(GArray) classes = g_array_new(FALSE, FALSE, sizeof(Class));
    g_autofree guint64 *counts = g_new0(guint64, n_edges + 1);
    for (gsize e = 0; e < n_edges; e++)
        g_array_append_vals(members, &(Member){.ends = edges[e], .edge = e}, 1);
    if (!nmc_team_fill(job, NULL, members, nmc_pair_batch_size(basis), observe, pool, error))
        return FALSE;

    const gsize per_task = CLAMP(SAMPLES_PER_TASK / basis->n_samples, 1, 256);
    Work work = {.basis = basis,
                 .pool = pool,
                 .members = members,
                 .classes = classes,
                 .n_permutations = n_permutations,
                 .per_task = per_task,
                 .tasks_per_class = (n_permutations + per_task - 1) / per_task,
                 .seed = seed,
                 .counts = counts};
    form_classes(&work, job);
    if (!nmc_team_for_each(job, "permuting", classes->len * work.tasks_per_class, permute, &work,
                           error) ||
        !nmc_team_sum(job, counts, n_edges, error))
        return FALSE;
    for (guint k = 0; k < classes->len; k++) {
        const Class group = g_array_index(classes, Class, k);
        guint64 beaten = 1;
        for (gsize i = group.first; i < group.end; i++) {
            beaten += counts[i];
            p[g_array_index(members, Member, i).edge] =
                (double)beaten / ((double)n_permutations + 1);
        }
    }
    return TRUE;
}
