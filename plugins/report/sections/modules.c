/* Modules, their hubs and their gene sets. */
#include "../draw/plot.h"
#include "sections.h"

#define MAX_MODULES 24

static void tell(Page *page, NmcTable *overview)
{
    Words *words = page->words;
    const gsize n_modules = nmc_table_get_n_rows(overview);
    if (n_modules == 0) {
        page_finding(page, "<b>No module was found:</b> no group of linked variables reaches the "
                           "smallest size allowed.");
        return;
    }
    const char *missed[8];
    gsize n_missed = 0;
    for (gsize m = 0; m < n_modules; m++)
        if (table_number(overview, "nonlinear", m) == 1 && n_missed++ < G_N_ELEMENTS(missed))
            missed[n_missed - 1] = page_row_name(page, overview, m);
    page_finding(page, "<b>%s</b> %s %s. %s, %s, has %s; its hubs are %s.",
                 words_count(words, n_modules, "module"), n_modules == 1 ? "holds" : "hold",
                 words_count(words, page_fact(page, "in_modules"), "variable"),
                 n_modules == 1 ? "That one" : "The largest", page_row_name(page, overview, 0),
                 page_cell(page, overview, "size", 0), page_cell(page, overview, "hubs", 0));
    if (n_missed == 0)
        page_finding(page, "A linear network of the same size finds much the same %s.",
                     n_modules == 1 ? "module" : "modules");
    else
        page_finding(page, "<b>A linear network of the same size misses %s:</b> %s.",
                     words_count(words, n_missed, "module"),
                     words_list(words, missed, MIN(n_missed, G_N_ELEMENTS(missed)), n_missed));
}

static void show_sizes(Page *page, NmcTable *overview)
{
    const gsize n = MIN(nmc_table_get_n_rows(overview), MAX_MODULES);
    Bar bars[MAX_MODULES];
    for (gsize m = 0; m < n; m++)
        bars[m] = (Bar){
            page_row_name(page, overview, m),
            table_number(overview, "size", m),
            figure_palette(m),
            words_printf(
                page->words, "%s · %s%s", page_cell(page, overview, "size", m),
                page_cell(page, overview, "hubs", m),
                table_number(overview, "nonlinear", m) == 1 ? " · missed by a linear network" : ""),
        };
    Figure *figure = figure_new(page->words, "modules", FIGURE_WIDTH, n * BAR_HEIGHT + 14);
    plot_bars(figure, (Box){0, 0, FIGURE_WIDTH, figure->height}, bars, n, 0.2);
    page_figure(page, figure,
                "The size and hubs of %s. A module is missed if no module of a Pearson network of "
                "the same size overlaps it much. Skew alone can cause that.",
                n < nmc_table_get_n_rows(overview) ? "the largest modules" : "each module");
}

/* The table is in order of p, so a module's first row is its best. */
static void show_enrichment(Page *page, NmcTable *enrichment)
{
    const gsize n_rows = nmc_table_get_n_rows(enrichment);
    const char *const *ids = nmc_table_get_ids(enrichment);
    if (n_rows == 0 || !ids) {
        page_finding(page, "No gene set is over-represented in a module.");
        return;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Bar bars[MAX_MODULES];
    gsize n = 0;
    for (gsize row = 0; row < n_rows; row++) {
        if (!g_hash_table_add(seen, (gpointer)ids[row]) || n == MAX_MODULES)
            continue;
        const double q = table_number(enrichment, "q", row);
        bars[n++] = (Bar){
            words_printf(page->words, "%s · %s", page_cell(page, enrichment, "pathway", row),
                         ids[row]),
            -log10(fmax(q, 1e-300)),
            figure_palette(module_index(page, ids[row])),
            words_printf(page->words, "%s of %s, %s", page_cell(page, enrichment, "overlap", row),
                         page_cell(page, enrichment, "size", row),
                         words_probability(page->words, "q", q)),
        };
    }
    page_finding(page,
                 "Gene sets are over-represented in %s; most clearly <a href=\"#gene-sets\">%s</a> "
                 "in %s (%s).",
                 words_count(page->words, g_hash_table_size(seen), "module"),
                 page_cell(page, enrichment, "pathway", 0), page_row_name(page, enrichment, 0),
                 words_probability(page->words, "q", table_number(enrichment, "q", 0)));
    Figure *figure = figure_new(page->words, "gene-sets", FIGURE_WIDTH, n * BAR_HEIGHT + 14);
    plot_bars(figure, (Box){0, 0, FIGURE_WIDTH, figure->height}, bars, n, 0.5);
    page_section(page, "gene-sets", "Gene sets");
    page_figure(page, figure,
                "Each module's best gene set, and how many of the set's measured members are in "
                "the module. Bars are −log₁₀ q.");
    page_table(page, NMC_VALUE(enrichment), 8);
}

/* The place of a module among all, which gives its colour. */
gsize module_index(const Page *page, const char *name)
{
    NmcTable *overview = page_find_table(page, "overview");
    const char *const *ids = overview ? nmc_table_get_ids(overview) : NULL;
    for (gsize m = 0; ids && ids[m]; m++)
        if (g_str_equal(ids[m], name))
            return m;
    return 0;
}

void section_modules(Page *page, G_GNUC_UNUSED const Network *network)
{
    NmcTable *overview = page_find_table(page, "overview");
    NmcTable *enrichment = page_find_table(page, "enrichment");
    if (table_column_index(overview, "hubs") < 0)
        return;
    tell(page, overview);
    if (nmc_table_get_n_rows(overview) == 0)
        return;
    page_section(page, "modules", "Modules");
    show_sizes(page, overview);
    if (enrichment)
        show_enrichment(page, enrichment);
}
