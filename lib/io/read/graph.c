/* Tells a Gset file, a weight matrix and an edge list apart. */
#include "io/read/graph.h"

#include <math.h>

#include "core/error.h"

#define HEAD_RECORDS 12
#define HEAD_BYTES (1 << 26)
/* An edge list of up to this many fields could be square by chance. */
#define NARROW 3
#define FEWEST_COUNTED_EDGES 10

/* What the first records show. */
typedef struct {
    const NmcLayout *layout;
    gsize n_records;
    gboolean has_headings; /* those of an edge list */
    gboolean has_counts;   /* the first record of two fields is two whole numbers */
    guint64 counts[2];
    gsize n_edges; /* records of whole numbers after that */
    gsize n_weighted;
    gsize n_others;
    gboolean has_weights_only; /* a record is too many numbers to be an edge */
} Head;

static gboolean is_weight(const char *field)
{
    double value;
    return nmc_cell_is_number(field, &value) && (value < 0 || value != floor(value));
}

/* Nodes may be numbered, but not by fractions; and numbers from 0 have few more beside them. */
static gboolean is_row_of_weights(const NmcRecord *record)
{
    double value = 1;
    gboolean numbers = TRUE;
    for (gsize f = record->n_used; numbers && f-- > 1;)
        numbers = !*nmc_record_field(record, f) ||
                  nmc_cell_is_number(nmc_record_field(record, f), &value);
    return record->n_fields > NARROW &&
           (is_weight(record->text) || is_weight(nmc_record_field(record, 1)) ||
            (numbers && value == 0));
}

static gboolean on_record(const NmcRecord *record, gpointer data, G_GNUC_UNUSED GError **error)
{
    Head *head = data;
    if (nmc_record_is_comment(record))
        return TRUE;
    guint64 ends[2];
    const gboolean whole =
        nmc_record_count(record, 0, &ends[0]) && nmc_record_count(record, 1, &ends[1]);
    if (head->has_counts) {
        const gboolean edge = whole && record->n_used <= 3;
        head->n_edges +=
            edge && MIN(ends[0], ends[1]) >= 1 && MAX(ends[0], ends[1]) <= head->counts[0];
        head->n_weighted += edge && record->n_used == 3;
        head->n_others += !edge;
    } else if (head->n_others == 0 && whole && record->n_used == 2) {
        head->has_counts = TRUE;
        memcpy(head->counts, ends, sizeof ends);
    } else {
        head->n_others += whole;
    }
    if (head->n_records++ < HEAD_RECORDS) {
        head->has_headings = head->has_headings || nmc_edge_list_has_headings(record);
        head->has_weights_only = head->has_weights_only || is_row_of_weights(record);
    }
    return TRUE;
}

static gboolean look(NmcSource *source, const NmcLayout *layout, gsize n_lines, gsize most_bytes,
                     Head *head, GError **error)
{
    *head = (Head){.layout = layout};
    gsize length;
    const char *text = nmc_source_peek_lines(source, n_lines, most_bytes, &length, error);
    if (text)
        nmc_records_preview(text, length, nmc_source_is_all_peeked(source), layout->separator,
                            on_record, head);
    return text != NULL;
}

/* Without weights, only counts that come out right tell `n m` from an edge. */
static gboolean is_gset(const Head *head)
{
    if (!head->has_counts || head->has_headings)
        return FALSE;
    return head->n_weighted > head->n_others ||
           (head->n_edges == head->counts[1] && head->n_edges + 1 == head->n_records &&
            (head->n_edges == 0 || head->n_edges >= FEWEST_COUNTED_EDGES));
}

/* A matrix has names above, or beside too, or none, and its own rows can look like any of these.
 * Returns NULL without an error if no reading of the text gives one. */
static NmcGraph *read_matrix(NmcSource *source, const NmcLayout *layout, const Head *head,
                             const NmcReadOptions *options, GPtrArray *remarks, GError **error)
{
    static const struct {
        NmcHeader header;
        const char *id;
    } forms[] = {{NMC_HEADER_NO, "none"}, {NMC_HEADER_YES, NULL}, {NMC_HEADER_YES, "none"}};
    gsize length;
    const char *text = nmc_source_peek(source, 0, &length, NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, length);
    g_autoptr(GError) first_error = NULL;
    for (gsize i = 0; i < 2 * G_N_ELEMENTS(forms); i++) {
        const gboolean plainly = i < G_N_ELEMENTS(forms);
        const gsize form = i % G_N_ELEMENTS(forms);
        if ((options->header != NMC_HEADER_AUTO && options->header != forms[form].header) ||
            (!plainly && layout->n_fields <= NARROW))
            continue;
        const NmcReadOptions trial = {.variables_in = NMC_VARIABLES_IN_COLUMNS,
                                      .header = forms[form].header,
                                      .id = forms[form].id,
                                      .missing = options->missing,
                                      .separator = layout->separator,
                                      .decimal = options->decimal};
        g_autoptr(GPtrArray) unheard = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(NmcSource) copy = nmc_source_from_bytes(bytes, nmc_source_get_job(source), error);
        if (!copy)
            return NULL;
        g_autoptr(NmcTable) table =
            nmc_read_text_table(copy, &trial, unheard, i == 1 ? &first_error : NULL);
        if (table && nmc_table_is_weight_matrix(table, plainly))
            return nmc_weight_matrix_to_graph(table, trial.header == NMC_HEADER_YES, remarks,
                                              error);
    }
    if (first_error && head->has_weights_only)
        g_propagate_error(error, g_steal_pointer(&first_error));
    return NULL;
}

NmcGraph *nmc_read_graph(NmcSource *source, const NmcReadOptions *options, GPtrArray *remarks,
                         GError **error)
{
    NmcLayout layout;
    Head head;
    if (!nmc_records_sniff(source, options->separator, &layout, error) ||
        !look(source, &layout, HEAD_RECORDS, HEAD_BYTES, &head, error))
        return NULL;
    const gboolean unweighted = head.has_counts && head.n_edges + 1 == head.n_records;
    if (!head.has_headings && !nmc_source_is_all_peeked(source) &&
        (unweighted || layout.n_fields > NARROW)) {
        const gsize n_lines = unweighted ? MIN(head.counts[1], G_MAXUINT32) : layout.n_fields;
        if (!look(source, &layout, n_lines + HEAD_RECORDS, G_MAXSIZE / 2, &head, error))
            return NULL;
    }
    if (options->header == NMC_HEADER_AUTO && is_gset(&head)) {
        if (head.n_weighted == 0)
            nmc_remark(remarks, "took the first line as the numbers of nodes and edges; if it is "
                                "an edge, put source and target above it");
        return nmc_read_gset(source, &layout, options, error);
    }
    if (!head.has_headings && nmc_source_is_all_peeked(source) &&
        head.n_records <= layout.n_fields + HEAD_RECORDS) {
        GError *failure = NULL;
        NmcGraph *graph = read_matrix(source, &layout, &head, options, remarks, &failure);
        if (failure)
            g_propagate_error(error, failure);
        if (graph || failure)
            return graph;
    }
    if (options->header == NMC_HEADER_AUTO && head.has_counts && head.n_edges > 0 &&
        head.n_edges + 1 == head.n_records)
        nmc_remark(remarks, "took the first line as an edge; if it is the numbers of nodes and "
                            "edges, give each edge a weight");
    if (head.has_headings || !head.has_weights_only)
        return nmc_read_edge_list(source, &layout, options, remarks, error);
    nmc_error_set(error, NMC_ERROR_DATA,
                  "these rows of %zu numbers are not a square matrix of weights; if they are "
                  "edges, head two columns source and target",
                  layout.n_fields);
    return NULL;
}
