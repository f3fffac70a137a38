#include "survival/cohort.h"

#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/sort.h"
#include "core/text.h"
#include "io/number.h"
#include "survival/samples.h"

#define MAX_TERMS 100
#define EVENTS_PER_TERM 10
#define SAME_TIME 1.5e-8 /* of the mean time: closer times differ only by rounding */

typedef struct {
    double time;
    gboolean event;
    guint32 sample;
    guint32 row; /* in the clinical table */
} Subject;

typedef struct {
    const char *name;
    double *values; /* for each clinical row: a number, or the index of a level */
    gsize n_levels; /* 0 for a number */
} Covariate;

static void covariate_clear(gpointer covariate)
{
    g_free(((Covariate *)covariate)->values);
}

/* Without case, width or a closing full stop. Two letters keep their case, as in AA and Aa. */
static char *fold_level(const char *label)
{
    char *key = g_utf8_normalize(label, -1, G_NORMALIZE_NFKC);
    if (g_str_has_suffix(key, "."))
        key[strlen(key) - 1] = '\0';
    g_autofree char *cased = key;
    return strlen(cased) == 2 ? g_steal_pointer(&cased) : g_utf8_casefold(cased, -1);
}

/* Takes the spellings of a level as one, and says what the levels are. */
static void unify_levels(Covariate *covariate, const char *const *levels, gsize count, NmcJob *job)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    for (gsize i = 0; i < count; i++) {
        if (isnan(covariate->values[i]))
            continue;
        const char *label = levels[(gsize)covariate->values[i]];
        g_autofree char *key = fold_level(label);
        gsize place = GPOINTER_TO_SIZE(g_hash_table_lookup(firsts, key));
        if (place == 0) {
            nmc_text_list(list, covariate->n_levels, label);
            place = ++covariate->n_levels;
            g_hash_table_insert(firsts, g_steal_pointer(&key), GSIZE_TO_POINTER(place));
        }
        covariate->values[i] = (double)(place - 1);
    }
    nmc_text_list_end(list, covariate->n_levels);
    nmc_job_note(job, "the covariate %s has the levels %s", covariate->name, list->str);
}

/* A column is a number if most of its known cells are: then a stray word is an error. */
static gboolean read_covariate(Covariate *covariate, NmcTable *table, gsize column, NmcJob *job,
                               GError **error)
{
    const gsize count = nmc_table_get_n_rows(table);
    const char *const *levels = nmc_table_get_levels(table, column);
    *covariate = (Covariate){nmc_table_get_names(table)[column], g_new(double, count), 0};
    gssize lead_of_words = 0;
    for (gsize i = 0; i < count && levels; i++) {
        const double cell = nmc_table_get_column(table, column)[i];
        const gboolean known = !isnan(cell) && (g_str_equal(levels[(gsize)cell], "-") ||
                                                !nmc_survival_is_unknown(levels[(gsize)cell]));
        double number;
        covariate->values[i] = known ? cell : NAN;
        if (known)
            lead_of_words += nmc_number_parse(levels[(gsize)cell], '.', &number) ? -1 : 1;
    }
    if (lead_of_words <= 0)
        return nmc_survival_read_numbers(table, column, covariate->values, error);
    unify_levels(covariate, levels, count, job);
    return TRUE;
}

static GArray *read_covariates(NmcTable *table, const char *list, NmcJob *job, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    g_autoptr(GArray) covariates = g_array_new(FALSE, TRUE, sizeof(Covariate));
    g_array_set_clear_func(covariates, covariate_clear);
    g_array_set_size(covariates, g_strv_length(names));
    for (gsize c = 0; names[c]; c++) {
        const gssize column =
            nmc_survival_find_column(table, g_strstrip(names[c]), "--covariates", error);
        if (column < 0 ||
            !read_covariate(&g_array_index(covariates, Covariate, c), table, column, job, error))
            return NULL;
    }
    nmc_job_record(job, "covariates", g_variant_new_strv((const char *const *)names, -1));
    return g_steal_pointer(&covariates);
}

static guint64 key_by_censoring(gconstpointer subject)
{
    return !((const Subject *)subject)->event;
}

static void sort_subjects(GArray *list)
{
    Subject *subjects = (Subject *)list->data;
    nmc_sort_records(subjects, list->len, sizeof *subjects, nmc_sort_leading_double);
    double mean = 0;
    for (guint i = 0; i < list->len; i++)
        mean += subjects[i].time / list->len;
    for (guint i = 1; i < list->len; i++)
        if (subjects[i].time - subjects[i - 1].time <= SAME_TIME * mean)
            subjects[i].time = subjects[i - 1].time;
    nmc_sort_records(subjects, list->len, sizeof *subjects, key_by_censoring);
    nmc_sort_records(subjects, list->len, sizeof *subjects, nmc_sort_leading_double);
}

static GArray *list_subjects(const NmcSamples *samples, GArray *const rows[2],
                             const GArray *covariates, NmcJob *job)
{
    static const char *const reasons[] = {"no time or event", "a negative time",
                                          "a covariate missing"};
    gsize left_out[G_N_ELEMENTS(reasons)] = {0};
    GArray *subjects = g_array_new(FALSE, FALSE, sizeof(Subject));
    for (guint i = 0; i < rows[0]->len; i++) {
        const guint32 row = g_array_index(rows[1], guint32, i);
        const Subject subject = {samples->times[row], samples->events[row] == 1,
                                 g_array_index(rows[0], guint32, i), row};
        gboolean complete = TRUE;
        for (guint c = 0; c < covariates->len; c++)
            complete = complete && !isnan(g_array_index(covariates, Covariate, c).values[row]);
        if (isnan(subject.time) || isnan(samples->events[row]))
            left_out[0]++;
        else if (subject.time < 0 || !complete)
            left_out[subject.time < 0 ? 1 : 2]++;
        else
            g_array_append_val(subjects, subject);
    }
    for (gsize r = 0; r < G_N_ELEMENTS(reasons); r++)
        if (left_out[r] > 0)
            nmc_job_note(job, "samples left out of the survival tests for %s: %zu", reasons[r],
                         left_out[r]);
    sort_subjects(subjects);
    return subjects;
}

/* Numbers the levels that occur from 0, which is the reference. Returns the covariate's terms. */
static gsize count_terms(const Covariate *covariate, const GArray *subjects)
{
    if (covariate->n_levels == 0)
        return 1;
    g_autofree gsize *places = g_new0(gsize, covariate->n_levels);
    gsize n_seen = 0;
    for (guint i = 0; i < subjects->len; i++) {
        double *value = &covariate->values[g_array_index(subjects, Subject, i).row];
        gsize *place = &places[(gsize)*value];
        *place = *place > 0 ? *place : ++n_seen;
        *value = (double)(*place - 1);
    }
    return n_seen - 1;
}

static gboolean fill_terms(NmcCohort *cohort, const GArray *covariates, const GArray *subjects,
                           GError **error)
{
    g_autofree gsize *widths = g_new(gsize, covariates->len + 1);
    for (guint c = 0; c < covariates->len; c++) {
        const Covariate *covariate = &g_array_index(covariates, Covariate, c);
        cohort->n_terms += widths[c] = count_terms(covariate, subjects);
        if (cohort->n_terms > MAX_TERMS)
            return nmc_fail(error, NMC_ERROR_LIMIT,
                            "with %s the covariates make %zu terms, and the limit is %d",
                            covariate->name, cohort->n_terms, MAX_TERMS);
    }
    double *term = cohort->terms =
        nmc_memory_try(cohort->count, cohort->n_terms * sizeof(double), "the covariates", error);
    for (guint i = 0; term && i < subjects->len; i++) {
        for (guint c = 0; c < covariates->len; c++) {
            const Covariate *covariate = &g_array_index(covariates, Covariate, c);
            const double value = covariate->values[g_array_index(subjects, Subject, i).row];
            for (gsize t = 1; t <= widths[c]; t++)
                *term++ = covariate->n_levels > 0 ? (double)(value == (double)t) : value;
        }
    }
    return cohort->terms != NULL;
}

static void note_cohort(const NmcCohort *cohort, NmcJob *job)
{
    nmc_job_note(job, "the survival tests use %zu samples with %zu events", cohort->count,
                 cohort->n_events);
    if (cohort->n_events == 0)
        nmc_job_note(job, "with no event nothing can be tested, and the figures are NA");
    else if (cohort->n_events < EVENTS_PER_TERM * (cohort->n_terms + 1))
        nmc_job_note(job,
                     "that is under %d events for each term of the Cox model, so its p-values "
                     "are rough",
                     EVENTS_PER_TERM);
    nmc_job_record(job, "survival_samples", g_variant_new_uint64(cohort->count));
    nmc_job_record(job, "events", g_variant_new_uint64(cohort->n_events));
}

/* @numbered says that the ids of @scores only count its rows. */
gboolean nmc_cohort_build(NmcCohort *cohort, NmcTable *scores, gboolean numbered,
                          NmcTable *clinical, const NmcSurvivalSettings *settings, NmcJob *job,
                          GError **error)
{
    g_autofree double *times = g_new(double, nmc_table_get_n_rows(clinical));
    g_autofree double *events = g_new(double, nmc_table_get_n_rows(clinical));
    g_autoptr(GArray) scored = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, sizeof(guint32));
    GArray *rows[] = {scored, listed};
    const NmcSamples samples = {scores, numbered, clinical, times, events};
    if (!nmc_survival_read_outcomes(clinical, settings, times, events, job, error) ||
        !nmc_samples_join(&samples, settings->id, rows, job, error))
        return FALSE;
    g_autoptr(GArray) covariates = read_covariates(clinical, settings->covariates, job, error);
    if (!covariates)
        return FALSE;
    g_autoptr(GArray) subjects = list_subjects(&samples, rows, covariates, job);
    if (subjects->len == 0)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "no sample has a time, an event and every covariate in %s",
                        NMC_SURVIVAL_LABEL);

    *cohort = (NmcCohort){
        subjects->len, 0, g_new(NmcFate, subjects->len), g_new(guint32, subjects->len), 0, NULL};
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = &g_array_index(subjects, Subject, i);
        cohort->fates[i] = (NmcFate){subject->time, subject->event, FALSE};
        cohort->samples[i] = subject->sample;
        cohort->n_events += subject->event ? 1 : 0;
    }
    if (!fill_terms(cohort, covariates, subjects, error))
        return FALSE;
    note_cohort(cohort, job);
    return TRUE;
}

void nmc_cohort_clear(NmcCohort *cohort)
{
    g_clear_pointer(&cohort->fates, g_free);
    g_clear_pointer(&cohort->samples, g_free);
    g_clear_pointer(&cohort->terms, g_free);
}
