/* Gives each variable its basis, and leaves out the columns that cannot have one. */
#include <math.h>

#include "core/memory.h"
#include "core/text.h"
#include "correlation/basis/cells.h"
#include "correlation/basis/lookup.h"
#include "kernels/dispatch.h"
#include "operations.h"
#include "prepare/facts.h"

#define MIN_SAMPLES 3
#define MAX_SAMPLES 100000000 /* the screen's sums, of up to 15 for each sample, are 32-bit */
#define SMOOTH_CELLS 128
#define DEFAULT_BINS 10

typedef struct {
    enum {
        BASIS_SMOOTH,
        BASIS_BINS
    } basis;
    int bins;
    enum {
        BINNING_COUNT,
        BINNING_WIDTH
    } binning;
    int functions;
    int min_count;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_CHOICE("basis", basis, "smooth|bins",
                     "Functions of a number: smooth curves of its rank, or steps on bins"),
    NMC_PARAM_INT("bins", bins, 2, NMC_MAX_CELLS, DEFAULT_BINS,
                  "Bins for each number, if the basis is bins"),
    NMC_PARAM_CHOICE("binning", binning, "count|width", "Bins of equal count or of equal width"),
    NMC_PARAM_INT("functions", functions, 0, NMC_MAX_SMOOTH_DIM, 0,
                  "Smooth functions for each number; 0 is up to 8, as the samples allow"),
    NMC_PARAM_INT("min-count", min_count, 1, G_MAXINT, 5,
                  "Levels and bins with fewer samples than this are pooled"),
};

typedef enum {
    FATE_KEPT,
    FATE_POOLED,
    FATE_EMPTY,
    FATE_CONSTANT,
    FATE_ID_LIKE,
    N_FATES,
} Fate;

static const char *const reasons[N_FATES] = {
    [FATE_EMPTY] = "empty", [FATE_CONSTANT] = "constant", [FATE_ID_LIKE] = "id-like"};

typedef struct {
    const Settings *settings;
    NmcTable *table;
    gsize n_samples;
    NmcLookupCache *cache;
    NmcRanking *rankings; /* for each thread */
    NmcVariable *variables;
    Fate *fates;
    NmcCode *codes; /* [column][full or test][sample] */
    guint8 *ranks;
    NmcJob *job;
} Work;

static const NmcLookup *get_lookup(const Work *work, NmcLookupKind kind, const NmcCells *cells)
{
    return nmc_lookup_cache_get(work->cache, kind, cells->counts, cells->n_cells);
}

/* Where ties leave too few cells for the smooth test functions, the cells are tested as levels. */
static NmcCoding encode_for_test(const Work *work, const NmcRanking *ranking, const NmcCoding *full,
                                 NmcCode *codes)
{
    NmcCells cells;
    nmc_cells_by_rank(&cells, ranking, NMC_TEST_CELLS, TRUE);
    const NmcLookup *lookup = get_lookup(work, NMC_LOOKUP_TEST, &cells);
    if (lookup->dim < NMC_TEST_DIM) {
        nmc_cells_pool(&cells, work->settings->min_count);
        lookup = get_lookup(work, NMC_LOOKUP_LEVELS, &cells);
    }
    nmc_cells_coarsen_codes(&cells, full, work->n_samples, codes);
    return (NmcCoding){lookup, codes};
}

static Fate encode_number(const Work *work, NmcVariable *variable, NmcRanking *ranking,
                          NmcCode *codes)
{
    const Settings *settings = work->settings;
    nmc_ranking_sort(ranking, nmc_table_get_column(work->table, variable->column));
    if (ranking->n_distinct < 2)
        return ranking->n_distinct == 0 ? FATE_EMPTY : FATE_CONSTANT;

    const gboolean smooth = settings->basis == BASIS_SMOOTH;
    const gsize n_cells = smooth ? SMOOTH_CELLS : settings->bins;
    NmcCells cells;
    if (ranking->n_distinct <= n_cells)
        nmc_cells_by_value(&cells, ranking);
    else if (!smooth && settings->binning == BINNING_WIDTH)
        nmc_cells_by_width(&cells, ranking, n_cells);
    else
        nmc_cells_by_rank(&cells, ranking, n_cells, smooth);
    nmc_cells_pool(&cells, smooth ? 1 : settings->min_count);
    if (cells.n_cells < 2)
        return FATE_CONSTANT;

    guint8 *ranks =
        work->ranks + variable->column * work->n_samples * nmc_rank_size(work->n_samples);
    variable->n_present = ranking->n_present;
    variable->ranks = ranks;
    variable->rank_squares = nmc_ranking_write_ranks(ranking, ranks);
    variable->cuts = g_new(double, cells.n_cells + 1);
    nmc_cells_write_cuts(&cells, ranking, variable->cuts);
    nmc_cells_write_codes(&cells, ranking, codes);
    variable->full = (NmcCoding){
        get_lookup(work, smooth ? NMC_LOOKUP_SMOOTH : NMC_LOOKUP_LEVELS, &cells), codes};
    variable->test = smooth
                         ? encode_for_test(work, ranking, &variable->full, codes + work->n_samples)
                         : variable->full;
    return FATE_KEPT;
}

/* Where the cells cannot keep all the common levels apart, symbols do. The rare ones share one. */
static void keep_alphabet(const Work *work, NmcVariable *variable, const guint32 *counts,
                          gsize n_levels)
{
    const guint32 min_count = work->settings->min_count;
    g_autofree guint32 *of_level = g_new(guint32, n_levels);
    gsize n_symbols = 1;
    for (gsize l = 0; l < n_levels; l++)
        of_level[l] = counts[l] >= min_count ? n_symbols++ : 0;
    if (n_symbols <= NMC_MAX_CELLS)
        return;
    const double *values = nmc_table_get_column(work->table, variable->column);
    variable->n_symbols = n_symbols;
    variable->symbols = g_new(guint32, work->n_samples);
    for (gsize s = 0; s < work->n_samples; s++)
        variable->symbols[s] = isnan(values[s]) ? n_symbols : of_level[(gsize)values[s]];
}

static Fate encode_category(const Work *work, NmcVariable *variable, const char *const *levels,
                            NmcCode *codes)
{
    const double *values = nmc_table_get_column(work->table, variable->column);
    const gsize n_levels = g_strv_length((GStrv)levels);
    g_autofree guint32 *counts = g_new0(guint32, n_levels + 1);
    gsize n_seen = 0;
    for (gsize s = 0; s < work->n_samples; s++) {
        if (!isnan(values[s])) {
            variable->n_present++;
            n_seen += counts[(gsize)values[s]]++ == 0;
        }
    }
    if (n_seen < 2)
        return n_seen == 0 ? FATE_EMPTY : FATE_CONSTANT;

    NmcCells cells;
    g_autofree NmcCode *level_codes = g_new(NmcCode, n_levels);
    const gsize min_count = work->settings->min_count;
    const gsize n_pooled = nmc_cells_by_level(&cells, levels, counts, min_count, level_codes);
    /* Either hardly any label repeats, or there are many and not one is common enough to keep. */
    if (2 * n_seen > variable->n_present + 1 || (cells.counts[0] < min_count && n_seen > min_count))
        return FATE_ID_LIKE;

    for (gsize s = 0; s < work->n_samples; s++)
        codes[s] = isnan(values[s]) ? cells.n_cells : level_codes[(gsize)values[s]];
    keep_alphabet(work, variable, counts, n_levels);
    variable->level_codes = g_steal_pointer(&level_codes);
    variable->full = variable->test =
        (NmcCoding){get_lookup(work, NMC_LOOKUP_LEVELS, &cells), codes};
    return n_pooled > 0 ? FATE_POOLED : FATE_KEPT;
}

static void encode_column(gsize column, guint thread, gpointer data)
{
    const Work *work = data;
    NmcVariable *variable = &work->variables[column];
    NmcCode *codes = work->codes + 2 * column * work->n_samples;
    const char *const *levels = nmc_table_get_levels(work->table, column);
    variable->name = nmc_table_get_names(work->table)[column];
    variable->column = column;
    NmcRanking *ranking = &work->rankings[thread];
    GError *error = NULL;
    if (!levels && !ranking->buffer && !nmc_ranking_init(ranking, work->n_samples, &error)) {
        nmc_job_fail(work->job, error);
        return;
    }
    work->fates[column] = levels ? encode_category(work, variable, levels, codes)
                                 : encode_number(work, variable, ranking, codes);
}

static void note_fate(const Work *work, Fate fate, NmcJob *job)
{
    g_autoptr(GString) names = g_string_new(NULL);
    gsize count = 0;
    for (gsize j = 0; j < nmc_table_get_n_columns(work->table); j++) {
        if (work->fates[j] != fate)
            continue;
        if (reasons[fate])
            nmc_job_record_dropped(job, work->variables[j].name, reasons[fate]);
        nmc_text_list(names, count++, work->variables[j].name);
    }
    nmc_text_list_end(names, count);
    if (count > 0 && fate == FATE_POOLED)
        nmc_job_note(job, "pooled the rarest levels of: %s", names->str);
    else if (count > 0)
        nmc_job_note(job, "left out as %s: %s", reasons[fate], names->str);
}

static gboolean mark_regulators(NmcTable *table, NmcVariable *variables, gsize count,
                                GError **error)
{
    g_autoptr(GHashTable) regulators = nmc_selected_regulators(table);
    gboolean any = !regulators;
    for (gsize i = 0; regulators && i < count; i++) {
        variables[i].regulator = g_hash_table_contains(regulators, variables[i].name);
        any |= variables[i].regulator;
    }
    return any || nmc_fail(error, NMC_ERROR_DATA, "every regulator has been left out of the table");
}

static NmcValue *gather(const Work *work, GPtrArray *storage, NmcJob *job, GError **error)
{
    const gsize n_columns = nmc_table_get_n_columns(work->table);
    for (Fate fate = FATE_POOLED; fate < N_FATES; fate++)
        note_fate(work, fate, job);
    g_autofree NmcVariable *kept = g_new(NmcVariable, n_columns + 1);
    gsize n_kept = 0;
    for (gsize j = 0; j < n_columns; j++)
        if (!reasons[work->fates[j]])
            kept[n_kept++] = work->variables[j];
    if (n_kept < 2) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "at least 2 variables are needed, and the table has %zu that %s not empty, "
                      "constant or id-like",
                      n_kept, n_kept == 1 ? "is" : "are");
        return NULL;
    }
    if (!mark_regulators(work->table, kept, n_kept, error))
        return NULL;
    nmc_job_record(job, "samples", g_variant_new_uint64(work->n_samples));
    nmc_job_record(job, "variables", g_variant_new_uint64(n_kept));
    nmc_job_record(job, "kernels", g_variant_new_string(nmc_kernels()->name));
    NmcBasis *basis = nmc_basis_new(work->table, g_steal_pointer(&kept), n_kept, storage);
    basis->lost_degrees = nmc_adjusted_degrees(work->table);
    return NMC_VALUE(basis);
}

static gboolean check_size(gsize n_samples, gsize n_columns, GError **error)
{
    if (n_samples < MIN_SAMPLES)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "at least %d samples are needed, and the table has %zu", MIN_SAMPLES,
                        n_samples);
    if (n_samples > MAX_SAMPLES)
        return nmc_fail(error, NMC_ERROR_LIMIT, "the table has %zu samples, and the limit is %d",
                        n_samples, MAX_SAMPLES);
    /* The table, ranks, codes and the screen's lists. */
    return nmc_memory_check((12.0 + (double)nmc_rank_size(n_samples)) * (double)n_samples *
                                (double)n_columns,
                            "the table and its bases", error);
}

static gpointer allocate(GPtrArray *storage, gsize count, gsize size, GError **error)
{
    gpointer block = nmc_memory_try(count, size, "the bases", error);
    g_ptr_array_add(storage, block);
    return block;
}

static NmcValue *run(gconstpointer settings, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    Work work = {.settings = settings, .table = NMC_TABLE(inputs[0]), .job = job};
    const gsize n_columns = nmc_table_get_n_columns(work.table);
    work.n_samples = nmc_table_get_n_rows(work.table);
    g_autoptr(GPtrArray) storage = g_ptr_array_new_with_free_func(g_free);
    if (!check_size(work.n_samples, n_columns, error))
        return NULL;
    if (work.settings->basis == BASIS_SMOOTH &&
        (work.settings->bins != DEFAULT_BINS || work.settings->binning != BINNING_COUNT))
        nmc_job_note(job, "--bins and --binning have no effect without --basis bins");
    work.codes = allocate(storage, n_columns, 2 * work.n_samples * sizeof(NmcCode), error);
    if (work.codes)
        work.ranks =
            allocate(storage, n_columns, work.n_samples * nmc_rank_size(work.n_samples), error);
    if (!work.ranks)
        return NULL;

    g_autoptr(NmcLookupCache) cache = nmc_lookup_cache_new(storage, work.settings->functions);
    g_autofree NmcRanking *rankings = g_new0(NmcRanking, nmc_job_get_threads(job));
    g_autofree NmcVariable *variables = g_new0(NmcVariable, n_columns);
    g_autofree Fate *fates = g_new0(Fate, n_columns);
    work.cache = cache;
    work.rankings = rankings;
    work.variables = variables;
    work.fates = fates;
    const gboolean done = nmc_job_for_each(job, "ranking", n_columns, encode_column, &work, error);
    for (guint t = 0; t < nmc_job_get_threads(job); t++)
        nmc_ranking_clear(&rankings[t]);
    for (gsize j = 0; j < n_columns; j++) {
        g_ptr_array_add(storage, variables[j].cuts);
        g_ptr_array_add(storage, variables[j].level_codes);
        g_ptr_array_add(storage, variables[j].symbols);
    }
    return done ? gather(&work, storage, job, error) : NULL;
}

static gboolean check(G_GNUC_UNUSED gconstpointer settings, GError **error)
{
    return nmc_kernels_check(error);
}

static const NmcOperationInfo info = {
    .name = "discretize",
    .summary = "Give each variable its basis: levels, bins or smooth functions of its rank",
    .inputs = {{"sink", {nmc_table_get_type}, FALSE}},
    .output = {.types = {nmc_basis_get_type}},
    NMC_PARAMS(params),
    .check = check,
    .run = run,
};

NMC_DEFINE_OPERATION(NmcDiscretize, nmc_discretize, info)
