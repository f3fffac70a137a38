/* The record of the run: its notes, what it left out, and a look into each of its files. */
#include "sections.h"

#define MAX_NOTES 100
#define MAX_DROPPED 300
#define MAX_REASONS 30
#define N_ROWS 8

typedef struct {
    const char *text;
    gsize n;
    GString *names;
} Reason;

static void add_notes(Page *page, const GPtrArray *steps)
{
    gsize n_notes = 0;
    page_add(page, "<ul class=\"notes\">\n");
    for (guint s = 0; s < steps->len; s++) {
        g_autofree const char **notes = NULL;
        g_variant_lookup(steps->pdata[s], "notes", "^a&s", &notes);
        for (gsize i = 0; notes[i]; i++)
            if (n_notes++ < MAX_NOTES)
                page_add(page, "<li>%s</li>\n", words_name(page->words, notes[i], 1000));
    }
    if (n_notes > MAX_NOTES)
        page_add(page, "<li>summary.json has %zu more</li>\n", n_notes - MAX_NOTES);
    page_add(page, "</ul>\n");
}

/* Reasons past the limit share the last entry. */
static void count_dropped(Page *page, Reason *reasons, gsize *n_reasons, GVariant *item)
{
    const char *name = "";
    const char *text = "";
    g_variant_lookup(item, "name", "&s", &name);
    g_variant_lookup(item, "reason", "&s", &text);
    Reason *reason = reasons;
    while (reason < reasons + *n_reasons && !g_str_equal(reason->text, text))
        reason++;
    if (reason == reasons + MAX_REASONS)
        (--reason)->text = "other reasons";
    else if (reason == reasons + *n_reasons)
        reasons[(*n_reasons)++] =
            (Reason){g_string_chunk_insert(page->words, text), 0, g_string_new(NULL)};
    if (reason->n++ < MAX_DROPPED)
        g_string_append_printf(reason->names, "%s%s", reason->n > 1 ? ", " : "",
                               words_name(page->words, name, 40));
}

static void add_dropped(Page *page, const GPtrArray *steps)
{
    Reason reasons[MAX_REASONS];
    gsize n_reasons = 0;
    gsize n_dropped = 0;
    for (guint s = 0; s < steps->len; s++) {
        g_autoptr(GVariant) dropped = g_variant_lookup_value(steps->pdata[s], "dropped", NULL);
        for (gsize i = 0; i < g_variant_n_children(dropped); i++, n_dropped++) {
            g_autoptr(GVariant) item = g_variant_get_child_value(dropped, i);
            count_dropped(page, reasons, &n_reasons, item);
        }
    }
    if (n_dropped == 0)
        return;
    page_finding(page, "<a href=\"#dropped\">%s</a> %s left out.",
                 words_count(page->words, n_dropped, "column"), n_dropped == 1 ? "was" : "were");
    page_add(page, "<h3 id=\"dropped\">Left out</h3>\n");
    for (const Reason *reason = reasons; reason < reasons + n_reasons; reason++) {
        page_add(page, "<details%s><summary>%s <span>%s</span></summary><p>%s%s</p></details>\n",
                 reason->n <= 30 ? " open" : "", words_name(page->words, reason->text, 200),
                 words_count(page->words, reason->n, "column"), reason->names->str,
                 reason->n > MAX_DROPPED ? ", and more that summary.json lists" : "");
        g_string_free(reason->names, TRUE);
    }
}

void section_notes(Page *page, G_GNUC_UNUSED const Network *network)
{
    const GPtrArray *steps = nmc_value_get_steps(NMC_VALUE(page->result));
    page_section(page, "notes", "Notes");
    add_notes(page, steps);
    add_dropped(page, steps);
}

static gboolean is_repeat(NmcResult *result, gsize index)
{
    for (gsize i = 0; i < index; i++)
        if (nmc_result_get_part(result, i) == nmc_result_get_part(result, index))
            return TRUE;
    return FALSE;
}

/* If no section has known what to say, the first table is shown open. */
void section_files(Page *page, G_GNUC_UNUSED const Network *network)
{
    page_section(page, "files", "Files");
    for (gsize i = 0; i < nmc_result_get_n_parts(page->result); i++) {
        NmcValue *part = nmc_result_get_part(page->result, i);
        const char *name = nmc_result_get_file_name(page->result, i);
        NmcTable *table = NMC_IS_GRAPH(part)   ? nmc_graph_get_attributes(NMC_GRAPH(part))
                          : NMC_IS_TABLE(part) ? NMC_TABLE(part)
                                               : NULL;
        if (!table || is_repeat(page->result, i)) {
            page_add(page, "<p class=\"file\">%s</p>\n", name);
            continue;
        }
        page_add(page, "<details%s><summary>%s <span>%s</span></summary>\n",
                 i == 0 && page->figures->len == 0 ? " open" : "", name,
                 words_count(page->words, nmc_table_get_n_rows(table), "row"));
        page_table(page, part, N_ROWS);
        page_add(page, "</details>\n");
    }
    if (page->findings->len == 0)
        page_finding(page, "The result has <a href=\"#files\">%s</a>.",
                     words_count(page->words, nmc_result_get_n_parts(page->result), "file"));
}
