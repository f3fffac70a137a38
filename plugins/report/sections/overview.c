/* The page's title, its large figures, and what was found about a network, in plain words. */
#include "../page/best.h"
#include "sections.h"

#define N_HUBS 3

const char *overview_title(const Page *page)
{
    static const char *const titles[][2] = {
        {"apply", "A saved model on new samples"},
        {"survival", "Modules and survival"},
        {"modules", "Modules"},
        {"scca", "Sparse canonical correlation"},
        {"cca", "Canonical correlation"},
        {"graphical", "Graphical model"},
        {"gaussian", "Gaussian network maximal correlation"},
        {"maxcut", "Maximum cut"},
        {"contingency", "Contingency table"},
        {"relevance", "Nonlinear network"},
        {"solve", "Network maximal correlation"},
        {"pairs", "Associated pairs"},
        {"merge", "Associated pairs"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(titles); i++)
        if (page_find_step(page, titles[i][0]))
            return titles[i][1];
    return "Results";
}

/* The files that were read, without their folders. */
const char *overview_sources(Page *page)
{
    const GPtrArray *steps = nmc_value_get_steps(NMC_VALUE(page->result));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint s = 0; s < steps->len; s++) {
        g_autoptr(GVariant) parameters =
            g_variant_lookup_value(steps->pdata[s], "parameters", NULL);
        const char *location;
        if (g_variant_lookup(parameters, "location", "&s", &location))
            g_ptr_array_add(names, g_str_equal(location, "-") ? g_strdup("standard input")
                                                              : g_path_get_basename(location));
    }
    return words_list(page->words, (const char *const *)names->pdata, MIN(names->len, 4),
                      names->len);
}

static void add_tiles(Page *page, const Network *network)
{
    static const char *const facts[][3] = {
        {"samples", "sample", "samples"},
        {"variables", "variable", "variables"},
        {"nodes", "node", "nodes"},
        {"edges", "edge", "edges"},
        {"modules", "module", "modules"},
        {"events", "event", "events"},
        {"components", "component", "components"},
        {"replicated", "edge holds", "edges hold"},
        {"cut", "cut weight", "cut weight"},
        {"rows", "row", "rows"},
        {"columns", "column", "columns"},
        {"total", "in all", "in all"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(facts); i++) {
        const double value = page_fact(page, facts[i][0]);
        page_tile(page, value, facts[i][value == 1 ? 1 : 2]);
        if (g_str_equal(facts[i][0], "edges") && network->n_ranked > 0)
            page_tile(page, network->n_nonlinear,
                      network->n_nonlinear == 1 ? "nonlinear edge" : "nonlinear edges");
    }
}

static void tell_size(Page *page, const Network *network)
{
    Words *words = page->words;
    const double tested = page_fact(page, "pairs_tested");
    const char *pairs =
        isnan(tested) ? ""
                      : words_printf(words, ", from %s tested", words_count(words, tested, "pair"));
    if (network->n_edges == 0) {
        page_finding(page, "<b>No edge was found</b>%s.", pairs);
        return;
    }

    gsize n_doubtful = 0;
    for (gsize e = 0; network->q && e < network->n_edges; e++)
        n_doubtful += !(network->q[e] <= NETWORK_MAX_Q);
    page_finding(page, "<b>%s</b> %s %s%s.%s%s", words_count(words, network->n_edges, "edge"),
                 network->n_edges == 1 ? "links" : "link",
                 words_part(words, network->n_linked, network->n_nodes, "variable"), pairs,
                 !network->q ? ""
                 : n_doubtful == 0
                     ? network->n_edges == 1 ? " It is significant (q ≤ 0.05)."
                                             : " All are significant (q ≤ 0.05)."
                     : words_printf(words, " Of these edges, %s %s not significant (q > 0.05).",
                                    words_number(words, n_doubtful),
                                    n_doubtful == 1 ? "is" : "are"),
                 page_fact(page, "capped") == 1 ? " A limit on their number left others out." : "");
}

static void tell_nonlinear(Page *page, const Network *network)
{
    Words *words = page->words;
    if (network->n_nonlinear == 0) {
        page_finding(page, "<b>None of them is clearly nonlinear,</b> in the sense that a rank "
                           "correlation would see less than half of it.");
        return;
    }
    const gsize edge = network->nonlinear.indices[0];
    page_finding(
        page,
        "<b>%s %s nonlinear:</b> a rank correlation sees less than half of the "
        "association. The clearest is between <a href=\"#edge-list\">%s</a>, with a "
        "maximal correlation of %s where Spearman's is %s.",
        words_count(words, network->n_nonlinear, "edge"), network->n_nonlinear == 1 ? "is" : "are",
        network_pair(page, network, edge, 2L * NAME_LENGTH),
        words_fixed(words, network->mc[edge], 2), words_fixed(words, network->spearman[edge], 2));
}

/* Hubs are named only if they stand out. */
static const char *describe_hubs(Page *page, const Network *network)
{
    Best hubs = {.limit = N_HUBS};
    for (gsize i = 0; i < network->n_nodes; i++)
        if (network->degrees[i] > 3.0 * network->n_edges / network->n_linked)
            best_offer(&hubs, i, network->degrees[i]);
    const char *names[N_HUBS];
    for (gsize i = 0; i < hubs.n; i++)
        names[i] =
            words_printf(page->words, "%s (%s)",
                         words_name(page->words, network_name(page, network, hubs.indices[i]), 40),
                         i == 0 ? words_count(page->words, hubs.scores[i], "edge")
                                : words_number(page->words, hubs.scores[i]));
    return hubs.n == 0
               ? ""
               : words_printf(page->words, " The best connected %s %s.", hubs.n == 1 ? "is" : "are",
                              words_list(page->words, names, hubs.n, hubs.n));
}

static void tell_strongest(Page *page, const Network *network)
{
    Best best = {.limit = 1};
    for (gsize e = 0; e < network->n_edges; e++)
        if (!(network->q && network->q[e] > NETWORK_MAX_Q))
            best_offer(&best, e, network_strength(network, e));
    if (best.n > 0)
        page_finding(page, "The strongest edge is between <b>%s</b> (%s %s).%s",
                     network_pair(page, network, best.indices[0], 2L * NAME_LENGTH),
                     network_measure(network),
                     words_fixed(page->words, network->values[best.indices[0]], 2),
                     describe_hubs(page, network));
}

static void tell_shapes(Page *page, const Network *network)
{
    gsize n_bent = 0;
    for (gsize i = 0; i < network->n_nodes; i++)
        n_bent += network_has_shape(network, i, "non-monotone");
    if (n_bent > 0)
        page_finding(page, "<b>%s</b> %s a transform that both rises and falls.",
                     words_count(page->words, n_bent, "variable"), n_bent == 1 ? "has" : "have");
}

static void tell_sides(Page *page)
{
    NmcTable *nodes = page_find_table(page, "nodes");
    const double *sides = nodes ? nmc_table_find_column(nodes, "side") : NULL;
    if (!sides)
        return;
    const gsize n_nodes = nmc_table_get_n_rows(nodes);
    gsize n_first = 0;
    for (gsize i = 0; i < n_nodes; i++)
        n_first += sides[i] == 0;
    page_finding(page, "Side 0 has %s, and side 1 has %s.",
                 words_count(page->words, n_first, "node"),
                 words_number(page->words, n_nodes - n_first));
}

static void tell_penalty(Page *page)
{
    const double false_edges = page_fact(page, "expected_false_edges");
    page_finding(page,
                 "An edge joins two variables that stay associated when all the others are allowed "
                 "for. The penalty was %s.%s",
                 words_number(page->words, page_fact(page, "penalty")),
                 isnan(false_edges)
                     ? ""
                     : words_printf(page->words,
                                    " The expected number of false edges is at most %s.",
                                    words_digits(page->words, false_edges, 2)));
}

void section_overview(Page *page, const Network *network)
{
    add_tiles(page, network);
    tell_sides(page);
    if (!network->graph || page_find_step(page, "apply"))
        return;
    tell_size(page, network);
    if (page_find_step(page, "graphical"))
        tell_penalty(page);
    if (network->n_edges == 0)
        return;
    if (network->n_ranked > 0)
        tell_nonlinear(page, network);
    /* Modules have findings of their own to lead with. */
    if (table_column_index(network->nodes, "module") >= 0)
        return;
    if (network->values)
        tell_strongest(page, network);
    tell_shapes(page, network);
}
