#include "correlation/scan/screen.h"

#include <string.h>

#include "core/memory.h"
#include "core/sort.h"
#include "core/team.h"
#include "correlation/pair/law.h"

/* Grades and bins of scores are the top 16 bits of a float: 128 steps to each doubling. */
#define FIRST_GRADE_BITS ((127 - 10) << 7)
#define FIRST_SCORE_BITS ((127 - 4) << 7)
#define N_SCORE_BINS 4096

#define SAMPLES_PER_TASK 4000000 /* rows times samples: a few milliseconds */
#define TALL_BLOCK 8             /* rows that share one chunk of a panel while it is in cache */
#define TASKS_PER_SHARE 4 /* of one panel that go to one shard and rank, to pay for packing it */

/* Variables first to end, in the screen's order. They have one shape. */
typedef struct {
    gsize first;
    gsize end;
    gsize first_task;
    gsize group;   /* the panel that it would be part of with the most lanes */
    gboolean gaps; /* it, or a row that it meets, has missing cells */
} Panel;

typedef struct {
    gsize panel; /* which one is packed, from 1 */
    NmcScreenColumns columns;
    gpointer packed;
    guint8 *tables;
} Scratch;

struct NmcScreen {
    const NmcBasis *basis;
    const NmcKernels *kernels;
    /* Any regulators, then the others, each sorted by shape. A panel meets the rows before it, and
     * those with missing cells come late, so that no complete pair pays for them. */
    guint32 *order;
    gsize n_rows; /* the regulators, or all variables */
    NmcScreenRow *rows;
    guint32 *starts;
    gsize starts_per_row;
    guint16 *samples;
    GArray *panels;
    gsize n_chunks;
    gsize rows_per_task;
    gsize n_tasks;
};

typedef struct {
    const NmcScreen *screen;
    NmcPortion portion;
    const NmcTeam *team;
    Scratch *scratch;
    NmcSieve *sieves;
    NmcDrainFunc drain;
    gpointer data;
    NmcJob *job;
} Pass;

static int top_bits(float value)
{
    guint32 bits;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits >> 16) & 0x7fff;
}

static float from_top_bits(guint top)
{
    const guint32 bits = top << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

guint nmc_grade_of(double log_p)
{
    return CLAMP(top_bits((float)log_p) - FIRST_GRADE_BITS, 0, NMC_N_GRADES - 1);
}

/* Every pair of this grade has a larger log p than this. */
double nmc_grade_log_p(guint grade)
{
    return -from_top_bits(FIRST_GRADE_BITS + grade + 1);
}

/* The best grade for each bin of scores. Kept, like the law, for the life of the process. */
static const guint16 *get_grades(gsize shape_a, gsize shape_b)
{
    static guint16 *tables[NMC_MAX_CELLS][NMC_MAX_CELLS];
    guint16 **table = &tables[MIN(shape_a, shape_b)][MAX(shape_a, shape_b)];
    if (g_once_init_enter(table)) {
        const NmcLaw *law = nmc_law_get(shape_a, shape_b);
        guint16 *grades = g_new(guint16, N_SCORE_BINS);
        for (guint bin = 0; bin < N_SCORE_BINS; bin++)
            grades[bin] =
                nmc_grade_of(nmc_law_log_p(law, from_top_bits(FIRST_SCORE_BITS + bin + 1)));
        g_once_init_leave(table, grades);
    }
    return *table;
}

static const NmcVariable *variable_at(const NmcScreen *screen, gsize place)
{
    return &screen->basis->variables[screen->order[place]];
}

/* The others have too many cells for the kernels, and all their pairs are candidates. */
static gboolean is_screened(const NmcLookup *test)
{
    return test->n_cells <= NMC_SCREEN_MAX_CELLS;
}

static void list_samples(gsize place, G_GNUC_UNUSED guint thread, gpointer data)
{
    const NmcScreen *screen = data;
    const gsize n_samples = screen->basis->n_samples;
    const NmcVariable *variable = variable_at(screen, place);
    const NmcLookup *test = variable->test.lookup;
    if (!is_screened(test))
        return;
    gsize skipped = test->n_cells;
    for (gsize c = 0, most = n_samples - variable->n_present; c < test->n_cells; c++) {
        skipped = test->counts[c] > most ? c : skipped;
        most = MAX(most, test->counts[c]);
    }

    guint32 *starts = screen->starts + place * screen->starts_per_row;
    guint16 *samples = screen->samples + place * n_samples;
    screen->rows[place] = (NmcScreenRow){test->n_cells, test->smooth, skipped, test->counts,
                                         test->values,  starts,       samples};
    guint32 listed = 0;
    for (gsize first = 0; first < n_samples; first += NMC_SCREEN_CHUNK) {
        const NmcCode *codes = variable->test.codes + first;
        const gsize length = MIN(NMC_SCREEN_CHUNK, n_samples - first);
        guint32 next[NMC_SCREEN_MAX_CELLS + 1] = {0};
        for (gsize s = 0; s < length; s++)
            next[codes[s]]++;
        for (gsize code = 0; code <= test->n_cells; code++) {
            const guint32 count = code == skipped ? 0 : next[code];
            *starts++ = next[code] = listed;
            listed += count;
        }
        /* The skipped samples go past the end, where there is room, to save a branch. */
        next[skipped] = listed;
        for (gsize s = 0; s < length; s++)
            samples[next[codes[s]]++] = s * NMC_SCREEN_SCALE;
    }
    *starts = listed;
}

static void arrange(NmcScreen *screen)
{
    const NmcBasis *basis = screen->basis;
    const gsize n = basis->n_variables;
    g_autofree guint64 *keys = g_new(guint64, 3 * n);
    for (gsize i = 0; i < n; i++) {
        const NmcLookup *test = basis->variables[i].test.lookup;
        screen->order[i] = i;
        keys[i] = (basis->variables[i].regulator ? 0 : 1 << 11) |
                  (is_screened(test) ? 0 : 1 << 10) |
                  (nmc_basis_has_gaps(basis, &basis->variables[i]) ? 1 << 9 : 0) |
                  (test->smooth ? 1 << 8 : 0) | test->n_cells;
    }
    nmc_sort_indices(screen->order, n, keys, keys + n);

    gboolean rows_have_gaps = FALSE;
    gsize group_first = 0;
    for (Panel panel = {0}; panel.first < n; panel.first = panel.end) {
        const NmcVariable *lead = variable_at(screen, panel.first);
        const guint64 key = keys[screen->order[panel.first]];
        while (panel.end < MIN(n, panel.first + screen->kernels->lanes) &&
               keys[screen->order[panel.end]] == key)
            panel.end++;
        if (key != keys[screen->order[group_first]] ||
            panel.first == group_first + NMC_SCREEN_MAX_LANES) {
            group_first = panel.first;
            panel.group++;
        }
        panel.gaps = rows_have_gaps || nmc_basis_has_gaps(basis, lead);
        rows_have_gaps = panel.first < screen->n_rows ? panel.gaps : rows_have_gaps;
        panel.first_task = screen->n_tasks;
        screen->n_tasks +=
            (MIN(panel.end, screen->n_rows) + screen->rows_per_task - 1) / screen->rows_per_task;
        g_array_append_val(screen->panels, panel);
    }
}

NmcScreen *nmc_screen_new(const NmcBasis *basis, const NmcKernels *kernels, NmcJob *job,
                          GError **error)
{
    const gsize n = basis->n_regulators > 0 ? basis->n_regulators : basis->n_variables;
    g_autoptr(NmcScreen) screen = g_new0(NmcScreen, 1);
    screen->n_rows = n;
    screen->basis = basis;
    screen->kernels = kernels;
    screen->n_chunks = (basis->n_samples + NMC_SCREEN_CHUNK - 1) / NMC_SCREEN_CHUNK;
    screen->rows_per_task = CLAMP(SAMPLES_PER_TASK / basis->n_samples, TALL_BLOCK, 2048);
    screen->starts_per_row = screen->n_chunks * (NMC_SCREEN_MAX_CELLS + 1) + 1;
    screen->order = g_new(guint32, basis->n_variables);
    screen->rows = g_new0(NmcScreenRow, n);
    screen->starts = g_new(guint32, n * screen->starts_per_row);
    screen->panels = g_array_new(FALSE, FALSE, sizeof(Panel));
    screen->samples = nmc_memory_try(n, basis->n_samples * sizeof(guint16), "the scan", error);
    if (!screen->samples)
        return NULL;
    arrange(screen);
    return nmc_job_for_each(job, NULL, n, list_samples, screen, error) ? g_steal_pointer(&screen)
                                                                       : NULL;
}

void nmc_screen_free(NmcScreen *screen)
{
    g_free(screen->order);
    g_free(screen->rows);
    g_free(screen->starts);
    g_free(screen->samples);
    g_array_unref(screen->panels);
    g_free(screen);
}

static gboolean pack_panel(const NmcScreen *screen, const Panel *panel, Scratch *scratch,
                           NmcJob *job)
{
    const NmcVariable *lead = variable_at(screen, panel->first);
    NmcScreenColumns *columns = &scratch->columns;
    *columns = (NmcScreenColumns){.n_samples = screen->basis->n_samples,
                                  .n_cells = lead->test.lookup->n_cells,
                                  .smooth = lead->test.lookup->smooth,
                                  .gaps = panel->gaps,
                                  .n_lanes = panel->end - panel->first};
    for (gsize lane = 0; lane < columns->n_lanes; lane++) {
        columns->codes[lane] = variable_at(screen, panel->first + lane)->test.codes;
        columns->counts[lane] = variable_at(screen, panel->first + lane)->test.lookup->counts;
    }
    GError *error = NULL;
    const gsize panel_size = screen->kernels->panel_size(columns);
    const gsize table_size = screen->kernels->table_size(columns, NMC_SCREEN_MAX_CELLS);
    g_free(scratch->packed);
    scratch->packed = nmc_memory_try(1, panel_size + TALL_BLOCK * table_size, "the scan", &error);
    if (!scratch->packed) {
        nmc_job_fail(job, error);
        return FALSE;
    }
    scratch->tables = (guint8 *)scratch->packed + panel_size;
    screen->kernels->pack(scratch->packed, columns);
    return TRUE;
}

static void sift(const NmcScreen *screen, const Panel *panel, gsize row, const float *scores,
                 NmcSieve *sieve)
{
    const guint16 *grades =
        get_grades(nmc_law_shape(variable_at(screen, row)->test.lookup),
                   nmc_law_shape(variable_at(screen, panel->first)->test.lookup));
    const gsize n_lanes = panel->end - panel->first;
    const guint floor = sieve->floor;
    for (gsize lane = row < panel->first ? 0 : row - panel->first + 1; lane < n_lanes; lane++) {
        const guint grade = grades[MAX(top_bits(scores[lane]) - FIRST_SCORE_BITS, 0)];
        sieve->histogram[grade]++;
        if (G_UNLIKELY(grade >= floor)) {
            const guint32 a = screen->order[row];
            const guint32 b = screen->order[panel->first + lane];
            const NmcCandidate candidate = {{MIN(a, b), MAX(a, b)}, grade};
            g_array_append_val(sieve->candidates, candidate);
        }
    }
}

static void screen_rows(const NmcScreen *screen, const Panel *panel, gsize first, gsize end,
                        const Scratch *scratch, NmcSieve *sieve)
{
    const NmcKernels *kernels = screen->kernels;
    const gsize table_size = kernels->table_size(&scratch->columns, NMC_SCREEN_MAX_CELLS);
    const gsize block = screen->n_chunks > 1 ? TALL_BLOCK : 1;
    for (gsize top = first; top < end; top += block) {
        const gsize height = MIN(block, end - top);
        for (gsize chunk = 0; chunk < screen->n_chunks; chunk++)
            for (gsize r = 0; r < height; r++)
                kernels->count(scratch->tables + r * table_size, scratch->packed,
                               &screen->rows[top + r], chunk);
        for (gsize r = 0; r < height; r++) {
            float scores[NMC_SCREEN_MAX_LANES];
            kernels->bound(scores, scratch->tables + r * table_size, scratch->packed,
                           &screen->rows[top + r]);
            sift(screen, panel, top + r, scores, sieve);
        }
    }
}

static gsize find_panel(const NmcScreen *screen, gsize task)
{
    gsize low = 0;
    for (gsize high = screen->panels->len; high - low > 1;) {
        const gsize middle = (low + high) / 2;
        *(g_array_index(screen->panels, Panel, middle).first_task <= task ? &low : &high) = middle;
    }
    return low;
}

/* Tiles grow from one group to the next, so they are dealt there and back again. */
static guint deal(gsize share, guint count)
{
    const guint place = (guint)(share % (2 * (gsize)count));
    return place < count ? place : 2 * count - 1 - place;
}

static gboolean is_own(const Pass *pass, const Panel *panel, gsize task)
{
    const gsize share = panel->group + (task - panel->first_task) / TASKS_PER_SHARE;
    return deal(share, pass->portion.count) == pass->portion.index &&
           deal(share / pass->portion.count, pass->team->size) == pass->team->rank;
}

static gboolean is_screened_at(const NmcScreen *screen, gsize place)
{
    return is_screened(variable_at(screen, place)->test.lookup);
}

static void screen_tile(gsize task, guint thread, gpointer data)
{
    const Pass *pass = data;
    const NmcScreen *screen = pass->screen;
    Scratch *scratch = &pass->scratch[thread];
    NmcSieve *sieve = &pass->sieves[thread];
    const gsize index = find_panel(screen, task);
    const Panel *panel = &g_array_index(screen->panels, Panel, index);
    if (!is_own(pass, panel, task))
        return;
    const gsize first = (task - panel->first_task) * screen->rows_per_task;
    const gsize end = MIN(first + screen->rows_per_task, MIN(panel->end, screen->n_rows));
    gsize screened_end = is_screened_at(screen, panel->first) ? end : first;
    while (screened_end > first && !is_screened_at(screen, screened_end - 1))
        screened_end--;

    if (screened_end > first) {
        if (scratch->panel != index + 1 && !pack_panel(screen, panel, scratch, pass->job))
            return;
        scratch->panel = index + 1;
        screen_rows(screen, panel, first, screened_end, scratch, sieve);
    }
    float scores[NMC_SCREEN_MAX_LANES];
    for (gsize lane = 0; lane < G_N_ELEMENTS(scores); lane++)
        scores[lane] = (float)((double)screen->basis->n_samples /
                               (1 - NMC_TEST_LIGHTNESS - NMC_TEST_STEEPNESS));
    for (gsize row = screened_end; row < end && !nmc_job_is_stopped(pass->job); row++)
        sift(screen, panel, row, scores, sieve);
    pass->drain(sieve, thread, pass->data);
}

/* One pass over this rank's share of @portion. @sieves has one for each of the job's threads. */
gboolean nmc_screen_run(NmcScreen *screen, NmcPortion portion, NmcSieve *sieves, NmcDrainFunc drain,
                        gpointer data, NmcJob *job, GError **error)
{
    g_autofree Scratch *scratch = g_new0(Scratch, nmc_job_get_threads(job));
    Pass pass = {screen, portion, nmc_team_of(job), scratch, sieves, drain, data, job};
    const gboolean done =
        nmc_job_for_each(job, "scanning pairs", screen->n_tasks, screen_tile, &pass, error);
    for (guint t = 0; t < nmc_job_get_threads(job); t++)
        g_free(scratch[t].packed);
    return done;
}
