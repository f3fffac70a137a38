/* A table whose first two columns name variables, with an optional weight. */
#include "core/error.h"
#include "io/read/graph.h"
#include "io/read/names.h"

/* A title, or a row of group names, may come this many records before the header. */
#define HEADER_REACH 10

typedef struct {
    const NmcReadOptions *options;
    NmcLayout layout;
    gsize n_records;
    gboolean has_header;
    char *third;         /* the third of three fields in the record before, if it is a word */
    gsize ends[2];       /* the columns that name them */
    gsize weight;        /* its column, from 1; 0 if there is none */
    GHashTable *indices; /* of the nodes, from 1 */
    GPtrArray *names;
    gsize n_headings;
    gboolean has_row_names; /* as R and pandas write them, before the fields that count */
    NmcEdgePile *pile;
} Reading;

static const char *const sources[] = {"source", "from", "regulator", "tf", "cause", NULL};
static const char *const targets[] = {"target", "to", "effect", NULL};

/* The first column with one of these headings, from 1, or 0. */
static gsize find_heading(const NmcRecord *record, const char *const *headings)
{
    for (gsize f = 0; f < record->n_used; f++)
        if (nmc_name_is_one_of(nmc_record_field(record, f), headings))
            return f + 1;
    return 0;
}

gboolean nmc_edge_list_has_headings(const NmcRecord *record)
{
    return find_heading(record, sources) > 0 && find_heading(record, targets) > 0;
}

static void start_after_header(Reading *reading)
{
    reading->has_header = TRUE;
    reading->weight = 0;
    g_hash_table_remove_all(reading->indices);
    g_ptr_array_set_size(reading->names, 0);
    g_array_set_size(reading->pile->ends, 0);
    g_array_set_size(reading->pile->weights, 0);
}

static gboolean take_header(Reading *reading, const NmcRecord *record)
{
    static const char *const weights[] = {"weight", "weights", NULL};
    const NmcHeader choice = reading->options->header;
    if (reading->has_header || choice == NMC_HEADER_NO || reading->n_records > HEADER_REACH)
        return FALSE;
    const gsize source = find_heading(record, sources);
    const gsize target = find_heading(record, targets);
    const gsize weight = find_heading(record, weights);
    const gboolean named = source > 0 && target > 0;
    if (!named && weight <= 2 && choice != NMC_HEADER_YES && !reading->has_row_names)
        return FALSE;
    start_after_header(reading);
    reading->n_headings = record->n_fields;
    reading->ends[0] = named ? source - 1 : 0;
    reading->ends[1] = named ? target - 1 : 1;
    reading->weight = named || weight > 2 ? weight : 0;
    return TRUE;
}

static gboolean is_heading(const Reading *reading, const char *field)
{
    return field && reading->options->header == NMC_HEADER_AUTO &&
           nmc_cell_label(nmc_cell_read(reading->pile->reader, field)) >= 0;
}

/* Without a column named "weight", the third of three holds weights if it holds numbers, unless it
 * is the `correlation` of nmc's own output. A word above those numbers was a heading. */
static gboolean find_weights(Reading *reading, const NmcRecord *record, GError **error)
{
    double value;
    const gboolean first = reading->pile->ends->len == 0;
    if (reading->weight > 0 ||
        !(first || (reading->pile->ends->len == 1 && !reading->has_header)) ||
        record->n_used != 3 || MAX(reading->ends[0], reading->ends[1]) > 1 ||
        !nmc_cell_is_number(nmc_record_field(record, 2), &value))
        return TRUE;
    if (!first && !is_heading(reading, reading->third))
        return nmc_fail(error, NMC_ERROR_DATA,
                        "line %zu has a weight, but the edge above it has none; if that line is a "
                        "header, name its third column",
                        record->line);
    if (!first)
        start_after_header(reading);
    if (g_strcmp0(reading->third, "correlation") != 0)
        reading->weight = 3;
    return TRUE;
}

static guint32 find_node(Reading *reading, const char *field)
{
    g_autofree char *name = nmc_record_to_name(field);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(reading->indices, name));
    if (place == 0) {
        place = reading->names->len + 1;
        g_hash_table_insert(reading->indices, name, GUINT_TO_POINTER(place));
        g_ptr_array_add(reading->names, g_steal_pointer(&name));
    }
    return place - 1;
}

static gboolean add_edge(Reading *reading, const NmcRecord *record, GError **error)
{
    const char *source = nmc_record_field(record, reading->ends[0]);
    const char *target = nmc_record_field(record, reading->ends[1]);
    if (!*source || !*target)
        return nmc_fail(error, NMC_ERROR_DATA, "line %zu does not name two variables",
                        record->line);
    if (record->n_used > MAX(reading->layout.n_fields, 2))
        return nmc_fail(error, NMC_ERROR_DATA, "line %zu has %zu fields, but most lines have %zu",
                        record->line, record->n_used, reading->layout.n_fields);
    if (!find_weights(reading, record, error))
        return FALSE;
    double weight = 1;
    if (reading->weight > 0 &&
        !nmc_edge_pile_read_weight(reading->pile, record, reading->weight - 1, &weight, error))
        return FALSE;
    NmcEdge edge;
    edge.source = find_node(reading, source);
    edge.target = find_node(reading, target);
    return nmc_edge_pile_add(reading->pile, edge, weight, error);
}

/* Row names have a blank heading, or in R none, and then are numbers before names. */
static gboolean shows_row_names(const Reading *reading, const NmcRecord *record)
{
    guint64 number;
    if (reading->n_records == 0)
        return record->n_blank == 1 && record->n_filled >= 2;
    return reading->pile->ends->len == 0 && record->n_fields == reading->n_headings + 1 &&
           nmc_record_count(record, 0, &number) && !nmc_record_count(record, 1, &number);
}

static gboolean on_record(const NmcRecord *whole, gpointer data, GError **error)
{
    Reading *reading = data;
    const NmcRecord *record = whole;
    const gboolean at_top = reading->n_records == 0;
    if (nmc_record_is_comment(record) && (at_top || record->n_fields != reading->layout.n_fields))
        return TRUE;
    if (at_top && (record->n_filled < 2 || !*nmc_record_field(record, 1)))
        return TRUE;
    reading->has_row_names = reading->has_row_names || shows_row_names(reading, whole);
    const NmcRecord rest = {.line = whole->line,
                            .n_fields = whole->n_fields - 1,
                            .n_used = whole->n_used - 1,
                            .text = whole->text,
                            .starts = whole->starts + 1};
    record = reading->has_row_names ? &rest : whole;
    reading->n_records++;
    if (!take_header(reading, record) && !add_edge(reading, record, error))
        return FALSE;
    g_clear_pointer(&reading->third, g_free);
    if (reading->pile->ends->len <= 1 && record->n_used == 3 && reading->weight == 0)
        reading->third = nmc_record_to_name(nmc_record_field(record, 2));
    return TRUE;
}

/* Headings such as gene1 and gene2, or any words above numbered nodes, were read as the first edge.
 * They are not one if no other edge has those names or their like. */
static gboolean first_edge_is_header(const Reading *reading)
{
    const GPtrArray *names = reading->names;
    const GArray *edges = reading->pile->ends;
    if (reading->has_header || reading->options->header == NMC_HEADER_NO || edges->len < 2 ||
        g_array_index(edges, NmcEdge, 0).target != 1)
        return FALSE;
    for (guint e = 1; e < edges->len; e++)
        if (MIN(g_array_index(edges, NmcEdge, e).source, g_array_index(edges, NmcEdge, e).target) <
            2)
            return FALSE;
    g_autoptr(GRegex) regex = g_regex_new("^#?((node|vertex|gene|protein|var|variable|name|"
                                          "interactor|id)[ ._]?([0-9]+|[a-z])|src|dst)$",
                                          G_REGEX_CASELESS, 0, NULL);
    gboolean headed = TRUE;
    gboolean numbered = TRUE;
    for (guint i = 0; i < names->len && (headed || numbered); i++) {
        double value;
        headed = headed && g_regex_match(regex, names->pdata[i], 0, NULL) == (i < 2);
        numbered = numbered && nmc_cell_is_number(names->pdata[i], &value) == (i >= 2);
    }
    return headed || numbered;
}

static void drop_first_edge(const Reading *reading, GPtrArray *remarks)
{
    GArray *edges = reading->pile->ends;
    nmc_remark(
        remarks,
        "took '%s' and '%s' as headings; if they are an edge, put source and target above them",
        (const char *)reading->names->pdata[0], (const char *)reading->names->pdata[1]);
    g_ptr_array_remove_range(reading->names, 0, 2);
    g_array_remove_index(reading->pile->weights, 0);
    g_array_remove_index(edges, 0);
    for (guint e = 0; e < edges->len; e++) {
        g_array_index(edges, NmcEdge, e).source -= 2;
        g_array_index(edges, NmcEdge, e).target -= 2;
    }
}

NmcGraph *nmc_read_edge_list(NmcSource *source, const NmcLayout *layout,
                             const NmcReadOptions *options, GPtrArray *remarks, GError **error)
{
    g_autoptr(GHashTable) indices = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_auto(NmcEdgePile) pile = nmc_edge_pile_new(options->decimal);
    Reading reading = {.options = options,
                       .layout = *layout,
                       .ends = {0, 1},
                       .indices = indices,
                       .names = names,
                       .pile = &pile};
    const gboolean done =
        nmc_records_read(source, layout->separator, 1, on_record, &reading, error);
    g_free(reading.third);
    if (!done)
        return NULL;
    if (reading.n_records == 0) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "the edge list is empty: no line of it names two variables");
        return NULL;
    }
    if (reading.weight == 0 && first_edge_is_header(&reading))
        drop_first_edge(&reading, remarks);
    return nmc_edge_pile_finish(&pile, nmc_names_steal(&names), reading.weight > 0, error);
}
