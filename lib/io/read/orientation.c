#include "io/read/orientation.h"

#include <string.h>

#include "io/read/names.h"

#define SAMPLED_NAMES 50
#define FEWEST_KNOWN_GENES 3
#define MOST_GENES 200000

/* The format that a header shows, if that has its variables in rows; otherwise NULL. */
const char *nmc_orientation_recognise(const GPtrArray *header, guint *key)
{
    static const char *const portal[] = {
        "hugo_symbol",      "entrez_gene_id", "composite_element_ref",
        "entity_stable_id", "geneset_id",     NULL};
    const char *first = header->pdata[0];
    const char *second = header->len > 1 ? header->pdata[1] : "";
    if (nmc_name_is_one_of(first, portal)) {
        *key = g_ascii_strcasecmp(second, "Hugo_Symbol") == 0;
        return "a cBioPortal table";
    }
    if (g_str_equal(first, "ID_REF"))
        return "a GEO table";
    return g_str_equal(first, "Geneid") && g_str_equal(second, "Chr") ? "a featureCounts table"
                                                                      : NULL;
}

/* Whether a column beside the names of genes is about them, and so is not a sample. */
gboolean nmc_orientation_describes_rows(const char *heading)
{
    static const char *const headings[] = {
        "entrez_gene_id", "entrez_id",   "entrezid",    "entrez",   "hugo_symbol",
        "gene_id",        "locus_id",    "gene_symbol", "symbol",   "gene_name",
        "name",           "description", "url",         "cytoband", "chr",
        "chromosome",     "start",       "end",         "strand",   "length",
        "gene_length",    NULL};
    return nmc_name_is_one_of(heading, headings);
}

static gboolean most_match(const char *pattern, const char *const *names, gsize count)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    const gsize n_sampled = MIN(count, SAMPLED_NAMES);
    gsize n_matching = 0;
    for (gsize i = 0; i < n_sampled; i++)
        n_matching += g_regex_match(regex, names[i * count / n_sampled], 0, NULL);
    return 2 * n_matching > n_sampled;
}

static gboolean has_known_genes(const char *const *ids, gsize count)
{
    static const char *const genes[] = {"a1bg", "a2m",   "aaas", "abl1",  "actb", "akt1",
                                        "b2m",  "brca1", "egfr", "gapdh", "kras", "myc",
                                        "pten", "tp53",  "vim",  NULL};
    gsize n_known = 0;
    for (gsize i = 0; i < count && count <= MOST_GENES; i++)
        n_known +=
            g_ascii_isalpha(*ids[i]) && strlen(ids[i]) <= 5 && nmc_name_is_one_of(ids[i], genes);
    return n_known >= FEWEST_KNOWN_GENES;
}

/* Why the table's samples may be its variables, or NULL. */
const char *nmc_orientation_doubt(NmcTable *table)
{
    static const char *const headings[] = {
        "gene",        "genes",      "gene_id",         "geneid",        "gene_name",
        "gene_symbol", "symbol",     "probe",           "probe_id",      "probeid",
        "feature",     "feature_id", "variable",        "transcript_id", "protein",
        "metabolite",  "otu_id",     "ensembl_gene_id", "ensembl_id",    NULL};
    static const char *const genes =
        "^(ENS[A-Z]*[GT]\\d{6}|ILMN_\\d|cg\\d{8}$|[NX][MR]_\\d|hsa-)|_[as]t$";
    static const char *const samples =
        "^(GSM\\d|[SED]RR\\d|TCGA[-.]|GTEX[-.]|(sample|patient|subject)[ ._-]?\\d|[ACGT]{16}\\b)";
    const char *const *ids = nmc_table_get_ids(table);
    const gsize n_rows = nmc_table_get_n_rows(table);
    if (ids && nmc_name_is_one_of(nmc_table_get_id_heading(table), headings))
        return "the ids are headed as variables are";
    if (ids && (most_match(genes, ids, n_rows) || has_known_genes(ids, n_rows)))
        return "the ids look like genes or probes";
    if (most_match(samples, nmc_table_get_names(table), nmc_table_get_n_columns(table)))
        return "the variables are named as samples are";
    return NULL;
}
