/* The Benjamini-Hochberg cut-off is unknown until every pair has been seen, and there are too many
 * pairs to keep. So one pass of the screen makes a histogram of every pair's best possible grade,
 * and keeps a bounded set of the highest. The histogram overstates how many pairs are below any p,
 * so it proves a grade under which nothing can be significant. Only the pairs above that grade are
 * tested, with a second pass if the kept set does not reach down to it. */
#include "correlation/scan/search.h"

#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/team.h"
#include "correlation/pair/pair.h"
#include "correlation/scan/fingerprint.h"
#include "correlation/scan/shard.h"
#include "kernels/dispatch.h"

/* With more pairs than this, a q above the quota's fdr is left as an upper bound: making it exact
 * could mean testing every pair. */
#define EXACT_Q_PAIRS (1 << 20)
#define FORECAST_PAIRS (1 << 20)
#define MAX_SIEVE_CAPACITY (1 << 22)

typedef struct {
    const NmcBasis *basis;
    NmcJob *job;
    guint n_threads;
    guint64 n_pairs;
    NmcPairPool *pool;
    NmcScreen *screen;
    NmcSieve *sieves;
    gsize capacity;                     /* of each sieve */
    guint64 at_least[NMC_N_GRADES + 1]; /* pairs that may have each grade or a higher one */
    NmcSieve stored;  /* all pairs' histogram, and this rank's candidates of its floor or higher */
    guint keep_floor; /* a pair whose true grade is lower is of no use */
    guint tested_floor; /* every candidate of this grade or higher has been tested */
    GMutex lock;
    GArray *tested;     /* of NmcLink, with log p */
    GArray *fresh;      /* the same, that only this rank has yet */
    guint64 n_examined; /* this rank's, and the ones that were of no use */
} Search;

static void test_link(gpointer record, guint thread, gpointer pool)
{
    NmcLink *link = record;
    link->value = nmc_pair_test(nmc_pair_pool_get(pool, thread), link->ends);
}

static gboolean check_kept(double n_pairs, GError **error)
{
    if (n_pairs < G_MAXINT32 && nmc_memory_check(n_pairs * NMC_BYTES_PER_PAIR, "", NULL))
        return TRUE;
    return nmc_fail(error, NMC_ERROR_LIMIT,
                    "about %.3g pairs would be kept, which needs %.3g GB of memory where "
                    "%.3g GB is free; use --top, or a smaller --fdr",
                    n_pairs, n_pairs * NMC_BYTES_PER_PAIR / 1e9, nmc_memory_available() / 1e9);
}

/* Tests each of @links, or every pair if that is NULL. Returns NmcLink by rising log p. */
GArray *nmc_search_listed(const NmcBasis *basis, const GArray *links, NmcJob *job, GError **error)
{
    if (!check_kept(links ? links->len : (double)nmc_basis_count_pairs(basis), error))
        return NULL;
    g_autoptr(GArray) tested = links ? g_array_copy((GArray *)links) : nmc_edges_complete(basis);
    g_autoptr(NmcPairPool) pool = nmc_pair_pool_new(basis, job);
    if (!nmc_team_fill(job, "testing pairs", tested, nmc_pair_batch_size(basis), test_link, pool,
                       error))
        return NULL;
    nmc_edges_sort(tested, nmc_edges_key_by_value);
    return g_steal_pointer(&tested);
}

/* Benjamini-Hochberg, for the @count smallest p-values of @n_tests. A larger p-value that is not
 * among them can only lower these. */
double *nmc_search_log_q(const GArray *tested, gsize count, guint64 n_tests)
{
    double *log_q = g_new(double, count + 1);
    log_q[count] = 0;
    for (gsize e = count; e-- > 0;) {
        const double own =
            g_array_index(tested, NmcLink, e).value + log((double)n_tests / (double)(e + 1));
        log_q[e] = MIN(own, log_q[e + 1]);
    }
    return log_q;
}

static void keep_from_floor(GArray *candidates, guint floor)
{
    NmcCandidate *all = (NmcCandidate *)candidates->data;
    guint kept = 0;
    for (guint c = 0; c < candidates->len; c++)
        if (all[c].grade >= floor)
            all[kept++] = all[c];
    g_array_set_size(candidates, kept);
}

static void keep_the_best(NmcSieve *sieve, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Search *search = data;
    if (sieve->candidates->len <= search->capacity)
        return;
    for (guint64 count = sieve->candidates->len; count > search->capacity / 2; sieve->floor++)
        count -= sieve->histogram[sieve->floor];
    keep_from_floor(sieve->candidates, sieve->floor);
}

static gboolean run_screen(Search *search, NmcPortion portion, guint floor, NmcDrainFunc drain,
                           GError **error)
{
    if (!search->screen)
        search->screen = nmc_screen_new(search->basis, nmc_kernels(), search->job, error);
    for (guint t = 0; t < search->n_threads; t++)
        search->sieves[t].floor = floor;
    return search->screen && nmc_screen_run(search->screen, portion, search->sieves, drain, search,
                                            search->job, error);
}

/* Fills `stored`. The cut-off is above its first floor only if the significant pairs alone would
 * fill the sieves. */
static gboolean first_pass(Search *search, NmcPortion portion, double log_q, GError **error)
{
    const double n_pairs = (double)search->n_pairs / portion.count;
    /* Testing more than a fiftieth of the pairs costs more than a second pass does. */
    search->capacity = (gsize)CLAMP(n_pairs / 50, 1 << 17, MAX_SIEVE_CAPACITY);
    const guint floor = nmc_grade_of(MIN(log_q + log((double)search->capacity / n_pairs), 0));
    if (!run_screen(search, portion, floor, keep_the_best, error))
        return FALSE;
    NmcSieve *stored = &search->stored;
    g_autoptr(GArray) floors = g_array_new(FALSE, FALSE, sizeof(guint));
    for (NmcSieve *sieve = search->sieves; sieve < search->sieves + search->n_threads; sieve++) {
        g_array_append_val(floors, sieve->floor);
        g_array_append_vals(stored->candidates, sieve->candidates->data, sieve->candidates->len);
        g_free(g_array_steal(sieve->candidates, NULL));
        for (guint grade = 0; grade < NMC_N_GRADES; grade++)
            stored->histogram[grade] += sieve->histogram[grade];
    }
    if (!nmc_team_gather(search->job, floors, error))
        return FALSE;
    for (guint i = 0; i < floors->len; i++)
        stored->floor = MAX(stored->floor, g_array_index(floors, guint, i));
    keep_from_floor(stored->candidates, stored->floor);
    return nmc_team_sum(search->job, stored->histogram, NMC_N_GRADES, error);
}

/* In place of the first pass. */
static void take_merged(Search *search, const NmcSieve *merged)
{
    const NmcTeam *team = nmc_team_of(search->job);
    GArray *own = search->stored.candidates;
    search->stored = *merged;
    search->stored.candidates = own;
    for (guint c = team->rank; c < merged->candidates->len; c += team->size)
        g_array_append_val(own, g_array_index(merged->candidates, NmcCandidate, c));
}

static gboolean keep_tested(Search *search, const GArray *links, guint floor, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&search->lock);
    for (guint e = 0; e < links->len; e++)
        if (nmc_grade_of(g_array_index(links, NmcLink, e).value) >= search->keep_floor)
            g_array_append_val(search->fresh, g_array_index(links, NmcLink, e));
    search->n_examined += links->len;
    /* A job that cannot fit is refused on the first pairs' evidence, not after hours. */
    const double untested =
        (double)(search->at_least[floor] - search->at_least[search->tested_floor]);
    const double share =
        search->n_examined < FORECAST_PAIRS ? 1 : (double)search->n_examined / untested;
    return check_kept(search->tested->len + search->fresh->len / share, error);
}

static GArray *list_untested(const Search *search, const GArray *candidates, guint floor)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    for (guint c = 0; c < candidates->len; c++) {
        const NmcCandidate *candidate = &g_array_index(candidates, NmcCandidate, c);
        const NmcLink link = {candidate->ends, 0};
        if (candidate->grade >= floor && candidate->grade < search->tested_floor)
            g_array_append_val(links, link);
    }
    return links;
}

static void test_at_once(NmcSieve *sieve, guint thread, gpointer data)
{
    Search *search = data;
    NmcPairWork *work = nmc_pair_pool_get(search->pool, thread);
    g_autoptr(GArray) links = list_untested(search, sieve->candidates, sieve->floor);
    g_array_set_size(sieve->candidates, 0);
    for (guint e = 0; e < links->len && !nmc_job_is_stopped(search->job); e++) {
        NmcLink *link = &g_array_index(links, NmcLink, e);
        link->value = nmc_pair_test(work, link->ends);
    }
    GError *error = NULL;
    if (!keep_tested(search, links, sieve->floor, &error))
        nmc_job_fail(search->job, error);
}

typedef struct {
    Search *search;
    GArray *links;
    gsize batch;
} Testing;

static void test_batch(gsize task, guint thread, gpointer data)
{
    const Testing *testing = data;
    for (gsize e = task * testing->batch; e < MIN((task + 1) * testing->batch, testing->links->len);
         e++)
        test_link(&g_array_index(testing->links, NmcLink, e), thread, testing->search->pool);
}

static gboolean test_stored(Search *search, guint floor, GError **error)
{
    g_autoptr(GArray) links = list_untested(search, search->stored.candidates, floor);
    Testing testing = {search, links, nmc_pair_batch_size(search->basis)};
    return nmc_job_for_each(search->job, "testing pairs",
                            (links->len + testing.batch - 1) / testing.batch, test_batch, &testing,
                            error) &&
           keep_tested(search, links, floor, error);
}

static gboolean test_down_to(Search *search, guint floor, GError **error)
{
    search->n_examined = 0;
    if (!(floor >= search->stored.floor
              ? test_stored(search, floor, error)
              : run_screen(search, NMC_ALL_PAIRS, floor, test_at_once, error)) ||
        !nmc_team_gather(search->job, search->fresh, error))
        return FALSE;
    g_array_append_vals(search->tested, search->fresh->data, search->fresh->len);
    g_free(g_array_steal(search->fresh, NULL));
    search->tested_floor = floor;
    nmc_edges_sort(search->tested, nmc_edges_key_by_ends);
    nmc_edges_sort(search->tested, nmc_edges_key_by_value);
    return nmc_job_check(search->job, error);
}

/* No pair below this grade can have a q of exp(@log_q) or less, or bring another's q down to it. */
static guint lowest_useful_grade(const Search *search, double log_q)
{
    for (guint grade = 0; grade < NMC_N_GRADES && search->at_least[grade] > 0; grade++)
        if (nmc_grade_log_p(grade) <=
            log_q + log((double)search->at_least[grade] / (double)search->n_pairs))
            return grade;
    return NMC_N_GRADES;
}

/* The tested pairs that no untested one can come before. */
static gsize count_settled(const Search *search)
{
    gsize count = 0;
    while (count < search->tested->len &&
           nmc_grade_of(g_array_index(search->tested, NmcLink, count).value) >=
               search->tested_floor)
        count++;
    return count;
}

static guint highest_grade_with(const Search *search, double count)
{
    guint grade = NMC_N_GRADES - 1;
    while (grade > 0 && (double)search->at_least[grade] < count)
        grade--;
    return grade;
}

/* Tests downwards until the quota is settled. With a cap it goes in growing steps, because the
 * cap may be reached long before the significant pairs run out. */
static gboolean settle(Search *search, const NmcQuota *quota, double log_exact, GError **error)
{
    for (guint grade = NMC_N_GRADES; grade-- > 0;)
        search->at_least[grade] = search->at_least[grade + 1] + search->stored.histogram[grade];
    search->keep_floor = quota->least > 0 ? 0 : lowest_useful_grade(search, log_exact);
    for (;;) {
        const gsize n_settled = count_settled(search);
        double log_limit = log_exact;
        if (n_settled > quota->most) {
            g_autofree double *log_q = nmc_search_log_q(search->tested, n_settled, search->n_pairs);
            log_limit = MIN(log_limit, log_q[quota->most]);
        }
        const guint needed = n_settled < quota->least ? 0 : lowest_useful_grade(search, log_limit);
        if (needed >= search->tested_floor) {
            g_array_set_size(search->tested, n_settled);
            return TRUE;
        }
        const double reach =
            MAX(2 * ((double)quota->most + 1), 3 * (double)search->at_least[search->tested_floor]);
        if (!test_down_to(search, MAX(needed, highest_grade_with(search, reach)), error))
            return FALSE;
    }
}

static void search_free(Search *search)
{
    for (guint t = 0; t < search->n_threads; t++)
        g_array_unref(search->sieves[t].candidates);
    g_free(search->sieves);
    g_clear_pointer(&search->screen, nmc_screen_free);
    nmc_pair_pool_free(search->pool);
    g_array_unref(search->stored.candidates);
    g_array_unref(search->fresh);
    g_array_unref(search->tested);
    g_mutex_clear(&search->lock);
    g_free(search);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

static Search *search_new(const NmcBasis *basis, NmcJob *job)
{
    Search *search = g_new0(Search, 1);
    search->basis = basis;
    search->job = job;
    search->n_threads = nmc_job_get_threads(job);
    search->n_pairs = nmc_basis_count_pairs(basis);
    search->pool = nmc_pair_pool_new(basis, job);
    search->sieves = g_new0(NmcSieve, search->n_threads);
    for (guint t = 0; t < search->n_threads; t++)
        search->sieves[t].candidates = g_array_new(FALSE, FALSE, sizeof(NmcCandidate));
    search->stored.candidates = g_array_new(FALSE, FALSE, sizeof(NmcCandidate));
    search->tested = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    search->fresh = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    search->tested_floor = NMC_N_GRADES;
    g_mutex_init(&search->lock);
    return search;
}

/* Every q up to this has to be exact. */
static double log_exact_q(const Search *search, const NmcQuota *quota)
{
    return quota->least > 0 && search->n_pairs <= EXACT_Q_PAIRS ? 0 : log(quota->fdr);
}

/* The pairs with the smallest p-values, as NmcLink by rising log p: all that @quota keeps, one more
 * if its cap applies, and any others that their q-values depend on. */
GArray *nmc_search_all(const NmcBasis *basis, const NmcQuota *quota, NmcJob *job, GError **error)
{
    g_autoptr(Search) search = search_new(basis, job);
    const NmcSharding *sharding = nmc_sharding_of(basis);
    if (sharding && sharding->merged)
        take_merged(search, sharding->merged);
    else if (!first_pass(search, NMC_ALL_PAIRS, log_exact_q(search, quota), error))
        return NULL;
    return settle(search, quota, log_exact_q(search, quota), error) ? g_array_ref(search->tested)
                                                                    : NULL;
}

/* The first pass of nmc_search_all() over the shard that @basis names. */
NmcResult *nmc_search_shard(const NmcBasis *basis, const NmcQuota *quota, NmcJob *job,
                            GError **error)
{
    g_autoptr(Search) search = search_new(basis, job);
    const NmcPortion portion = nmc_sharding_of(basis)->portion;
    if (!nmc_fingerprint_agree(basis, NULL, 0, job, error) ||
        !first_pass(search, portion, log_exact_q(search, quota), error) ||
        !nmc_team_gather(job, search->stored.candidates, error))
        return NULL;
    return nmc_shard_pack(basis, portion, &search->stored, job);
}
