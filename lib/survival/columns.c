#include "survival/columns.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/text.h"
#include "io/number.h"

/* A name, without case or punctuation, is words for a time or an event around an endpoint such as
 * "dfs". The endpoint of overall survival is empty. */
#define TIME_WORDS "futime|time|followup|duration|months|days|weeks|years"
#define EVENT_WORDS                                                                                \
    "fustat|status|event|deceased|death|dead|died|vital|outcome|censor(ship|ed|ing)?"
#define FILLER_WORDS "overall|survival|surv|month|day|year|last|os|in|to|of|is"
#define CONTRARY_WORDS "censor|cnsr|alive|living|survived|^surv(ival)?$"
#define ANY_WORD "(" TIME_WORDS "|" EVENT_WORDS "|" FILLER_WORDS ")"
/* The Genomic Data Commons has one time for those who died and another for the rest. */
#define DEATH_TIME "daystodeath"
#define CONTACT_TIME "^daystolast(followup|contact)$"
#define MAX_HEADINGS 2000

typedef struct {
    gssize time;
    gssize other_time; /* for the rows that lack the first */
    gssize event;
} Choice;

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, 0, 0);
}

/* Lower-case letters and digits only. */
static char *fold(const char *text)
{
    g_auto(GStrv) words = g_str_tokenize_and_fold(text, NULL, NULL);
    return g_strjoinv("", words);
}

static gboolean is_one_of(const char *text, const char *const *words)
{
    g_autofree char *folded = fold(text);
    return g_strv_contains(words, folded);
}

/* What clinical tables write for a missing value. */
gboolean nmc_survival_is_unknown(const char *label)
{
    static const char *const words[] = {"",
                                        "na",
                                        "missing",
                                        "unknown",
                                        "notavailable",
                                        "notreported",
                                        "notapplicable",
                                        "notevaluated",
                                        "discrepancy",
                                        NULL};
    /* A lone + is a result, as of a receptor's test. */
    return is_one_of(label, words) && !strpbrk(label, "+<>");
}

/* A cell as text, or NULL if it is missing. */
char *nmc_survival_get_text(NmcTable *table, gsize column, gsize row)
{
    const double cell = nmc_table_get_column(table, column)[row];
    const char *const *levels = nmc_table_get_levels(table, column);
    char number[NMC_NUMBER_SIZE];
    if (!isfinite(cell))
        return NULL;
    if (levels)
        return g_strdup(levels[(gsize)cell]);
    nmc_number_format(number, cell, NMC_DIGITS_EXACT);
    return g_strdup(number);
}

static char *list_columns(NmcTable *table)
{
    GString *list = g_string_new(NULL);
    for (gsize j = 0; j < nmc_table_get_n_columns(table); j++)
        nmc_text_list(list, j, nmc_table_get_names(table)[j]);
    nmc_text_list_end(list, nmc_table_get_n_columns(table));
    return g_string_free(list, FALSE);
}

/* The column of that name, or else the only one that differs just in case and punctuation. */
gssize nmc_survival_find_column(NmcTable *table, const char *name, const char *option,
                                GError **error)
{
    const char *const *names = nmc_table_get_names(table);
    g_autofree char *folded = fold(name);
    gssize found = -1;
    gsize n_found = 0;
    for (gssize j = 0; names[j]; j++) {
        if (g_str_equal(names[j], name))
            return j;
        if (is_one_of(names[j], (const char *const[]){folded, NULL}) && n_found++ == 0)
            found = j;
    }
    if (n_found == 1)
        return found;
    g_autofree char *list = list_columns(table);
    nmc_error_set(error, NMC_ERROR_DATA, "%s has no column '%s' for %s; it has %s",
                  NMC_SURVIVAL_LABEL, name, option, list);
    return -1;
}

/* A column's numbers, with NaN for what is unknown or infinite. */
gboolean nmc_survival_read_numbers(NmcTable *table, gsize column, double *numbers, GError **error)
{
    const char *const *levels = nmc_table_get_levels(table, column);
    const char *const *ids = nmc_table_get_ids(table);
    for (gsize i = 0; i < nmc_table_get_n_rows(table); i++) {
        double value = nmc_table_get_column(table, column)[i];
        const char *label = levels && !isnan(value) ? levels[(gsize)value] : NULL;
        if (label && !nmc_number_parse(label, '.', &value)) {
            value = NAN;
            if (!nmc_survival_is_unknown(label))
                return nmc_fail(error, NMC_ERROR_DATA,
                                "%s, row %zu of the data%s%s: '%.100s' in the column %s is not a "
                                "number",
                                NMC_SURVIVAL_LABEL, i + 1, ids ? ", " : "", ids ? ids[i] : "",
                                label, nmc_table_get_names(table)[column]);
        }
        numbers[i] = isfinite(value) ? value : NAN;
    }
    return TRUE;
}

typedef struct {
    char *folded;
    char *endpoint;
    gboolean is_time;
    gboolean is_event;
} Heading;

static void heading_clear(gpointer heading)
{
    g_free(((Heading *)heading)->folded);
    g_free(((Heading *)heading)->endpoint);
}

static gboolean has_few_values(NmcTable *table, gsize column)
{
    const double *cells = nmc_table_get_column(table, column);
    const char *const *levels = nmc_table_get_levels(table, column);
    for (gsize i = 0; i < nmc_table_get_n_rows(table); i++) {
        double value = cells[i];
        if (levels && !isnan(value) && !nmc_number_parse(levels[(gsize)value], '.', &value))
            continue;
        if (!isnan(value) && value != 0 && value != 1 && value != 2)
            return FALSE;
    }
    return TRUE;
}

/* A bare "OS" is the event in some collections and the time in others, so its values decide. */
static GArray *read_headings(NmcTable *table)
{
    g_autoptr(GRegex) words = g_regex_new("^" ANY_WORD "+|" ANY_WORD "+$", 0, 0, NULL);
    GArray *headings = g_array_new(FALSE, FALSE, sizeof(Heading));
    g_array_set_clear_func(headings, heading_clear);
    for (gsize j = 0; j < nmc_table_get_n_columns(table); j++) {
        Heading heading = {fold(nmc_table_get_names(table)[j]), NULL, FALSE, FALSE};
        heading.endpoint = g_regex_replace_literal(words, heading.folded, -1, 0, "", 0, NULL);
        if (j < MAX_HEADINGS && !matches("^(|day|month|year)$", heading.folded)) {
            const gboolean timed = matches(TIME_WORDS, heading.folded);
            const gboolean eventful = matches(EVENT_WORDS, heading.folded);
            heading.is_time = timed || (!eventful && !has_few_values(table, j));
            heading.is_event = !heading.is_time;
        }
        g_array_append_val(headings, heading);
    }
    return headings;
}

/* The one column for a role and an endpoint: -1 if there is none, and -2 if there are several. */
static gssize find_role(const GArray *headings, gboolean time, const char *endpoint)
{
    gssize found = -1;
    for (guint j = 0; j < headings->len; j++) {
        const Heading *heading = &g_array_index(headings, Heading, j);
        if (!(time ? heading->is_time : heading->is_event) ||
            !g_str_equal(heading->endpoint, endpoint))
            continue;
        if (g_str_equal(heading->folded, time ? "time" : "event"))
            return j;
        found = found == -1 ? (gssize)j : -2;
    }
    return found;
}

/* Overall survival's if there is any sign of it, or else the only one that has both columns. */
static const char *choose_endpoint(const GArray *headings)
{
    if (find_role(headings, TRUE, "") != -1)
        return "";
    const char *only = NULL;
    for (guint j = 0; j < MIN(headings->len, MAX_HEADINGS); j++) {
        const Heading *heading = &g_array_index(headings, Heading, j);
        if (!heading->is_time || find_role(headings, FALSE, heading->endpoint) == -1)
            continue;
        if (only)
            return "";
        only = heading->endpoint;
    }
    return only ? only : "";
}

static void find_split_times(const GArray *headings, Choice *choice)
{
    Choice split = {-1, -1, -1};
    for (guint j = 0; j < MIN(headings->len, MAX_HEADINGS); j++) {
        const char *folded = g_array_index(headings, Heading, j).folded;
        split.time = g_str_equal(folded, DEATH_TIME) ? (gssize)j : split.time;
        split.other_time = matches(CONTACT_TIME, folded) ? (gssize)j : split.other_time;
    }
    if (split.time >= 0 && split.other_time >= 0 &&
        (choice->time < 0 || choice->time == split.time || choice->time == split.other_time))
        *choice = (Choice){split.time, split.other_time, choice->event};
}

static gboolean take_named(NmcTable *table, const NmcSurvivalSettings *settings, Choice *choice,
                           GError **error)
{
    if (settings->event &&
        (choice->event = nmc_survival_find_column(table, settings->event, "--event", error)) < 0)
        return FALSE;
    if (!settings->time)
        return TRUE;
    const gboolean whole = g_strv_contains(nmc_table_get_names(table), settings->time);
    g_auto(GStrv) names = g_strsplit(settings->time, ",", whole ? 1 : 2);
    choice->time = nmc_survival_find_column(table, names[0] ? names[0] : "", "--time", error);
    if (choice->time < 0 || !names[0] || !names[1])
        return choice->time >= 0;
    choice->other_time = nmc_survival_find_column(table, names[1], "--time", error);
    return choice->other_time >= 0;
}

/* A column that is not named must share the other's endpoint, or be a plain time, event or status:
 * the time of one endpoint with the event of another would give wrong figures that look right. */
static gboolean choose_columns(NmcTable *table, const NmcSurvivalSettings *settings, Choice *choice,
                               GError **error)
{
    if (!take_named(table, settings, choice, error))
        return FALSE;
    g_autoptr(GArray) headings = read_headings(table);
    const gssize named = MAX(choice->time, choice->event);
    const char *endpoint =
        named >= 0 ? g_array_index(headings, Heading, named).endpoint : choose_endpoint(headings);
    gssize *const columns[] = {&choice->event, &choice->time};
    for (int time = 0; time < 2; time++) {
        if (*columns[time] >= 0)
            continue;
        gssize found = find_role(headings, time, endpoint);
        const gssize plain = found == -1 ? find_role(headings, time, "") : -1;
        if (plain >= 0 && find_role(headings, !time, "") == -1 &&
            matches("^(time|event|status)$", g_array_index(headings, Heading, plain).folded))
            found = plain;
        *columns[time] = found;
    }
    if (!settings->time && !*endpoint)
        find_split_times(headings, choice);
    if (choice->time >= 0 && choice->event >= 0 && choice->time != choice->event)
        return TRUE;
    g_autofree char *list = list_columns(table);
    const char *role = choice->time < 0 ? "time" : "event";
    return nmc_fail(error, NMC_ERROR_DATA,
                    "it is not clear which column of %s is the %s; name it with --%s. The columns "
                    "are %s",
                    NMC_SURVIVAL_LABEL, role, role, list);
}

/* 1 for an event and 0 for none, any other number as it is, and NaN if that is not clear. Under a
 * @contrary heading, such as "censored", collections differ in what 1 and TRUE stand for. */
static double read_event(const char *label, gboolean contrary)
{
    static const char *const dead[] = {"dead", "died", "deceased", "death", "event", NULL};
    static const char *const alive[] = {"alive", "living", "censored", "censor", "noevent", NULL};
    static const char *const yes[] = {"true", "t", "yes", "y", NULL};
    static const char *const no[] = {"false", "f", "no", "n", NULL};
    double number;
    if (nmc_number_parse(label, '.', &number))
        return contrary ? NAN : number;
    if ((*label == '0' || *label == '1') && label[1] == ':')
        return *label - '0';
    if (is_one_of(label, dead) || is_one_of(label, alive))
        return is_one_of(label, dead);
    return contrary ? NAN : is_one_of(label, yes) ? 1 : is_one_of(label, no) ? 0 : NAN;
}

static gboolean is_listed(const char *label, const char *list)
{
    g_auto(GStrv) values = g_strsplit(list, ",", -1);
    gboolean listed = g_ascii_strcasecmp(label, list) == 0;
    for (gsize v = 0; values[v]; v++)
        listed = listed || g_ascii_strcasecmp(label, g_strstrip(values[v])) == 0;
    return listed;
}

static gboolean read_events(NmcTable *table, gsize column, const char *given, double *events,
                            NmcJob *job, GError **error)
{
    const char *name = nmc_table_get_names(table)[column];
    g_autofree char *folded = fold(name);
    const gboolean contrary = matches(CONTRARY_WORDS, folded);
    const gsize count = nmc_table_get_n_rows(table);
    gboolean seen[3] = {FALSE};
    for (gsize i = 0; i < count; i++) {
        g_autofree char *label = nmc_survival_get_text(table, column, i);
        events[i] = NAN;
        if (!label || nmc_survival_is_unknown(label))
            continue;
        events[i] = given ? is_listed(label, given) : read_event(label, contrary);
        const gboolean known = events[i] == 0 || events[i] == 1 || events[i] == 2;
        seen[known ? (int)events[i] : 0] = TRUE;
        if (!known || (seen[0] && seen[2]))
            return nmc_fail(error, NMC_ERROR_DATA,
                            "%s: it is not clear whether '%.100s' in the column %s is an event; "
                            "list the values that are with --event-value",
                            NMC_SURVIVAL_LABEL, label, name);
    }
    if (given && !seen[1])
        return nmc_fail(error, NMC_ERROR_DATA, "%s has no '%s' in the column %s, for --event-value",
                        NMC_SURVIVAL_LABEL, given, name);
    if (seen[2])
        nmc_job_note(job, "%s is 1 or 2: as in R, 2 is the event; --event-value changes that",
                     name);
    for (gsize i = 0; i < count && seen[2]; i++)
        events[i]--;
    return TRUE;
}

/* Fills a time, and an event as 0 or 1, for each row of @table. Either is NaN where unknown. */
gboolean nmc_survival_read_outcomes(NmcTable *table, const NmcSurvivalSettings *settings,
                                    double *times, double *events, NmcJob *job, GError **error)
{
    Choice choice = {-1, -1, -1};
    if (!choose_columns(table, settings, &choice, error) ||
        !nmc_survival_read_numbers(table, choice.time, times, error) ||
        (choice.other_time >= 0 &&
         !nmc_survival_read_numbers(table, choice.other_time, events, error)))
        return FALSE;
    for (gsize i = 0; i < nmc_table_get_n_rows(table) && choice.other_time >= 0; i++)
        times[i] = isnan(times[i]) ? events[i] : times[i];
    const char *const *names = nmc_table_get_names(table);
    g_autofree char *time =
        g_strjoin(", or else ", names[choice.time],
                  choice.other_time >= 0 ? names[choice.other_time] : NULL, NULL);
    nmc_job_note(job, "survival time: %s; event: %s", time, names[choice.event]);
    nmc_job_record(job, "time_column", g_variant_new_string(time));
    nmc_job_record(job, "event_column", g_variant_new_string(names[choice.event]));
    return read_events(table, choice.event, settings->event_value, events, job, error);
}
