/* Delimited text as people save it. */
#include "cases.h"

#define CLEAN "sample,x,y,kind\ns1,1.5,-2,a b\ns2,NA,1250.25,c\ns3,0.125,4,a b\n"

// clang-format off
static const Case tables[] = {
    {"clean", CLEAN, CLEAN, NULL, NULL},
    {"tabs", "\tx\ty\tkind\ns1\t1.5\t-2\ta b\ns2\t\t1250.25\tc\ns3\t.125\t4\ta b", CLEAN, NULL, NULL},
    {"decimal-commas", "sample;x;y;kind\r\ns1;1,5;-2;a b\r\ns2;#N/A;1.250,25;c\r\ns3;0,125;4;a b\r\n", CLEAN, NULL, NULL},
    {"r-spaces", "\"x\" \"y\" \"kind\"\n\"s1\"  1.5 -2 \"a b\"\n\"s2\" NA 1250.25 \"c\"\n\"s3\" 0.125 4 \"a b\"\n", CLEAN, NULL, NULL},
    {"mark-and-returns", "\xef\xbb\xbfsample, x, y, kind\rs1, 1.5, \xe2\x88\x92" "2, a b\rs2, -, \"1,250.25\", c\rs3, 0.125, 4, a b\r", CLEAN, NULL, NULL},
    {"title", "Exported 2 March,,,\n# a comment\n\n" CLEAN, CLEAN, NULL, NULL},
    {"empty-rows", "sample,x,y,kind,\n\ns1,1.5,-2,a b,\n,,,,\ns2,n/a,1250.25,c,\n  \ns3,0.125,4,a b,\n\n", CLEAN, NULL, NULL},
    {"totals", CLEAN "Total,1.625,1252.25,\n", CLEAN, NULL, NULL},
    {"latin-1", "gr\xf6\xdf" "e,y\n1.5,2\n", "größe,y\n1.5,2\n", "encoding", "latin1"},
    {"in-rows", "gene,s1,s2\nx,1,2\ny,3,4.5\n", "sample,x,y\ns1,1,3\ns2,2,4.5\n", "variables-in", "rows"},
    {"named-id", "x,who,y\n1,7,2\n3,9,4\n", "who,x,y\n7,1,2\n9,3,4\n", "id", "who"},
    {"no-header", "0.5,1\n2,3\n", "V1,V2\n0.5,1\n2,3\n", NULL, NULL},
    {"commented-header", "# x y\n0.5 1\n2 3\n", "x,y\n0.5,1\n2,3\n", NULL, NULL},
    {"numbers-as-names", "0,1\n0.5,1\n2,3\n", "0,1\n0.5,1\n2,3\n", NULL, NULL},
    {"repeated-names", "x,x,x_2,\n4,5,6,7\n", "x,x_3,x_2,V4\n4,5,6,7\n", NULL, NULL},
    {"mixed-labels", "x,c\n5,X\n6,Y\n7,12\n", "x,c\n5,X\n6,Y\n7,12\n", NULL, NULL},
    {"own-missing", "x,y\n5,-999\n6,2\n", "x,y\n5,NA\n6,2\n", "missing", "?,-999"},
    {"given-mark", "x;y\n1,250;2\n", "x,y\n1.25,2\n", "decimal", "comma"},
    {"late-mark", "x;y\n1,250;2\n7;2,5\n", "x,y\n1.25,2\n7,2.5\n", NULL, NULL},
    {"empty", "\n \n", "!the file is empty", NULL, NULL},
    {"header-only", "x,y\n", "!no rows", NULL, NULL},
    {"long-row", "x,y\r\n\"a\nb\",2\r\n3,4\r\n\r\n5,6,7\r\n", "!line 6 has 3 fields", NULL, NULL},
    {"short-row", CLEAN "s4,1\n", "!line 5 has 2 fields", NULL, NULL},
    {"stray-word", CLEAN "s4,1.2.3,5,c\n", "!line 5, column 2 (x): '1.2.3'", NULL, NULL},
    {"stray-word-first", "x,y\n1.5,1\n2.5,1\n3.x,1\n", "!line 4, column 1 (x): '3.x'", NULL, NULL},
    {"censored", "x,y\n5,<0.1\n6,<0.1\n7,0.25\n", "!'<0.1' is not a number", NULL, NULL},
    {"unclear-mark", "x;y\n1,250;2\n", "!--decimal", NULL, NULL},
    {"two-marks", "id;x;y\na;1.5;2,5\n", "!'2,5' does not have the decimal mark", NULL, NULL},
    {"open-quote", "x,y\n1,2\n3,\"4\n5,6\n", "!quotation mark on line 3", NULL, NULL},
    {"not-utf-8", "gr\xf6\xdf" "e,y\n1,2\n", "!--encoding", NULL, NULL},
    {"unknown-encoding", CLEAN, "!klingon", "encoding", "klingon"},
    {"unknown-id", CLEAN, "!no column named 'who'", "id", "who"},
    {"unknown-categorical", CLEAN, "!no variable named 'z'", "categorical", "x,z"},
    {"units", "sample,x,y,kind\nunit,kg,m/s,\ns1,1.5,-2,a b\ns2,NA,1250.25,c\ns3,0.125,4,a b\n", CLEAN, NULL, NULL},
    {"commas-both-ways", "a,b\n1,5,2,5\n2,5,3,5\n", "!line 2 has 4 fields, but the names above it are 2", NULL, NULL},
    {"one-column-of-commas", "x\n1,5\n2,5\n", "!if its commas are decimal", NULL, NULL},
    {"name-missing", "a,b\n1.5,5,2\n2,5,3\n", "!one field short", NULL, NULL},
    {"mostly-censored", "a,b\n1.5,<5\n2,<5\n3,12\n", "!'<5' is not a number", NULL, NULL},
    {"ruled", "x,y\n---,---\n1.5,2\n", "x,y\n1.5,2\n", NULL, NULL},
    {"one-word-on-top", "id,x,y\na,low,\nb,1.5,2\n", "!line 2, column 2 (x): 'low'", NULL, NULL},
    {"unnamed-totals", "id,x,y\na,5,2.5\nb,1,2\nc,1,3\nd,2,1\ne,4,1\n,13,9.5\n", "id,x,y\na,5,2.5\nb,1,2\nc,1,3\nd,2,1\ne,4,1\n", NULL, NULL},
    {"footer", CLEAN "\nSource: a survey, 2020\nend\n", CLEAN, NULL, NULL},
    {"padded-footer", CLEAN "Source: a survey,,,\n", CLEAN, NULL, NULL},
    {"heading-between-rows", CLEAN "Second batch\ns4,1,2,c\n", "!line 5 has 1 field", NULL, NULL},
    {"cut-below-a-break", "id,x\ra,\"u\rv\"\rb", "!line 4 has 1 field", NULL, NULL},
    {"cut-in-an-id", CLEAN "s4", "!line 5 has 1 field", NULL, NULL},
    {"blank-margin", ",,,\n,,id,x\n,,a,1.5\n,,b,2\n", "id,x\na,1.5\nb,2\n", NULL, NULL},
    {"ids-last", "x,sample\n1.5,b\n2,a\n", "sample,x\nb,1.5\na,2\n", NULL, NULL},
    {"commented-ids", "#OTU ID\tx\ty\no1\t12\t7\no2\t3\t0\n", "OTU ID,x,y\no1,12,7\no2,3,0\n", NULL, NULL},
    {"no-header-with-words", "5.1,3.5,a\n4.9,3,a\n", "V1,V2,V3\n5.1,3.5,a\n4.9,3,a\n", NULL, NULL},
    {"wavelengths", "sample,400.5,401.5\na,1,2\n", "sample,400.5,401.5\na,1,2\n", NULL, NULL},
    {"money", "x\ty\n$1,250.50\t(2.5)\n-$3\t1'000 \xe2\x82\xac\n", "x,y\n1250.5,-2.5\n-3,1000\n", NULL, NULL},
    {"foreign-errors", "x;y\n1,5;#WERT!\n2,5;3\n", "x,y\n1.5,NA\n2.5,3\n", NULL, NULL},
    {"missing-as-number", "x,y\n5.5,-999.0\n6,2\n", "x,y\n5.5,NA\n6,2\n", "missing", "-999"},
    {"points-or-thousands", "x;y\n1.250;2\n", "!--decimal", NULL, NULL},
    {"described-rows", "gene,about,s1,s2,note\nx,u,1,2,w\ny,v,3,4.5,w\n", "sample,x,y\ns1,1,3\ns2,2,4.5\n", "variables-in", "rows"},
    {"transposed", "id,a,b,c\nx,1.5,2,3\ny,2,3,4\nsex,f,m,f\n", "!--variables-in rows", NULL, NULL},
};

#define PLAIN "source,target\na,b\nb,c\n"
#define WEIGHTED "source,target,weight\na,b,0.5\nb,c,1.25\n"

static const Case graphs[] = {
    {"header", "Source\tTarget\na\tb\nb\tc\n", PLAIN, "type", "graph"},
    {"no-header", "# made by hand\na b\nb c\n", PLAIN, "type", "graph"},
    {"numbered-names", "gene1,gene2\n", "source,target\ngene1,gene2\n", "type", "graph"},
    {"own-output", "source,target,correlation\na,b,0.5\nb,c,1\n", PLAIN, "type", "graph"},
    {"own-pairs", "source,target,mc,n\na,b,0.5,9\nb,c,1,9\n", PLAIN, "type", "graph"},
    {"weights", "a,b,0.5\nb,c,1.25\n", WEIGHTED, "type", "graph"},
    {"other-headings", "protein1;protein2;score\na;b;0,5\nb;c;1,250\n", WEIGHTED, "type", "graph"},
    {"other-order", "Made,today\nweight,to,from\n0.5,b,a\n1.25,c,b\n", WEIGHTED, "type", "graph"},
    {"empty", "", "!the edge list is empty", "type", "graph"},
    {"one-name", PLAIN "d\n", "!line 4", "type", "graph"},
    {"bad-weight", WEIGHTED "c,d,high\n", "!'high'", "type", "graph"},
    {"first-weight-absent", "a,b\nb,c,0.5\nc,d,2\n", "!line 2 has a weight", "type", "graph"},
    {"first-weight-missing", "a,b,NA\nb,c,0.5\n", "!line 2 has a weight", "type", "graph"},
    {"paired-headings", "node1 node2\na b\nb c\n", PLAIN, "type", "graph"},
    {"paired-names", "gene1,gene2\ngene3,gene4\n", "source,target\ngene1,gene2\ngene3,gene4\n", "type", "graph"},
    {"words-above-numbers", "u,v\n1,2\n", "source,target\n1,2\n", "type", "graph"},
    {"pandas-index", ",x,y,score\n0,a,b,0.5\n1,b,c,1.25\n", WEIGHTED, "type", "graph"},
    {"r-row-names", "\"from\" \"to\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n", PLAIN, "type", "graph"},
    {"matrix-names-last", "a,b,c,\n0,0.5,0,a\n0.5,0,1,b\n0,1,0,c\n", "!not a square matrix", "type", "graph"},
    {"gset", "4 2 \n1 2 1\n2 4 -1\n", "source,target,weight\n1,2,1\n2,4,-1\n", "type", "graph"},
    {"gset-unweighted", "5 10\n1 2\n1 3\n1 4\n1 5\n2 3\n2 4\n2 5\n3 4\n3 5\n4 5\n",
     "source,target,weight\n1,2,1\n1,3,1\n1,4,1\n1,5,1\n2,3,1\n2,4,1\n2,5,1\n3,4,1\n3,5,1\n4,5,1\n", "type", "graph"},
    {"gset-one-edge", "2 1\n1 2 3\n", "source,target,weight\n1,2,3\n", "type", "graph"},
    {"gset-cut-short", "4 3\n1 2 1\n2 4 -1\n", "!3 edges, but the file has 2", "type", "graph"},
    {"gset-from-zero", "4 2\n0 2 1\n2 3 1\n", "!line 2: '0' is not a node", "type", "graph"},
    {"gset-absurd", "99999999999999 2\n1 2 1\n2 3 1\n", "!the limit is", "type", "graph"},
    {"numbered-triangle", "1 2 3\n2 3 4\n3 4 5\n", "source,target,weight\n1,2,3\n2,3,4\n3,4,5\n", "type", "graph"},
    {"matrix", ",a,b,c\na,0,0.5,0\nb,0.5,0,1.25\nc,0,1.25,0\n", WEIGHTED, "type", "graph"},
    {"matrix-reordered", "a b c\nc 0 1.25 1\na 1 0.5 0\nb 0.5 1 1.25\n", WEIGHTED, "type", "graph"},
    {"matrix-headed", "a,b,c\n0,0.5,0\n0.5,0,1.25\n0,1.25,0\n", WEIGHTED, "type", "graph"},
    {"matrix-triangle", ",a,b,c\na,,,\nb,0.5,,\nc,0,1.25,\n", WEIGHTED, "type", "graph"},
    {"matrix-unnamed", "0 1 2\n1 0 -3\n2 -3 0\n", "source,target,weight\n1,2,1\n1,3,2\n2,3,-3\n", "type", "graph"},
    {"matrix-numbered", ",0,1\n0,0,1\n1,1,0\n", "source,target,weight\n0,1,1\n", "type", "graph"},
    {"matrix-uneven", ",a,b\na,0,1\nb,2,0\n", "!not symmetric", "type", "graph"},
    {"matrix-oblong", "0 1 0 1 1\n1 0 1 0 0\n0 1 0 1 1\n", "!not a square matrix", "type", "graph"},
    {"matrix-typo", ",a,b,c\na,0,0.5,0\nb,0.5,0,1.25\nc,0,1.2x,0\n", "!'1.2x'", "type", "graph"},
    {"unclear-weight", "a;b;1,250\n", "!'1,250'", "type", "graph"},
};
// clang-format on

static void test_what_is_an_id(void)
{
    static const struct {
        const char *text;
        gboolean has_ids;
    } cases[] = {
        {"a,b\n1,5\n2,5\n3,6\n", TRUE},  {"a,b\n1,5\n3,5\n4,6\n", FALSE},
        {"ID,b\n7,5\n3,5\n4,6\n", TRUE}, {"a,b\nx,5\ny,5\nx,6\n", FALSE},
        {",b\n7,5\n7,5\n4,6\n", TRUE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(NmcTable) table = parse_table(cases[i].text);
        g_assert_cmpuint(nmc_table_get_n_columns(table), ==, cases[i].has_ids ? 1 : 2);
    }
}

static void test_notes(void)
{
    g_autoptr(NmcBytes) bytes = bytes_of("Title\nx,x,type,batch\n5,1,AA,1\n6,2,Aa,2\n8,3,AA,2\n");
    g_autoptr(NmcValue) table = parse_with(bytes, "categorical", "batch", NULL);
    g_autofree char *notes = notes_of(table);
    g_assert_cmpstr(notes, ==,
                    "read 3 samples and 4 variables from the stream\n"
                    "skipped the text above line 2, where the table starts\n"
                    "repeated names got a suffix: x_2\n"
                    "in type, 'AA' and 'Aa' look alike but are different categories\n"
                    "categorical: type, batch\n");
}

static void test_transposed_hint(void)
{
    static const struct {
        const char *text;
        gboolean hinted;
    } cases[] = {
        {"gene,a,b\nx,1,2\ny,3,4\n", TRUE},
        {",a,b\n1007_s_at,1,2\n1053_at,3,4\n", TRUE},
        {",a,b\nActb,1,2\nMyc,3,4\nKras,5,6\n", TRUE},
        {",GSM1,GSM2\nx,1,2\ny,3,4\n", TRUE},
        {",TP53,MYC,KRAS\nGSM1,1,2,3\nGSM2,3,4,5\n", FALSE},
        {CLEAN, FALSE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(NmcTable) table = parse_table(cases[i].text);
        g_autofree char *notes = notes_of(table);
        g_assert_cmpint(strstr(notes, "--variables-in rows") != NULL, ==, cases[i].hinted);
    }
}

static void test_lenient(void)
{
    g_autoptr(NmcBytes) bytes = bytes_of("id,stage,time\na,1,2.5\nb,3a,[Not Available]\nc,2,4\n");
    g_autoptr(NmcTable) table =
        run_operation(nmc_parse_get_type(), bytes, NULL, "lenient", TRUE, NULL);
    g_assert_cmpstrv(nmc_table_get_levels(table, 0), ((const char *[]){"1", "3a", "2", NULL}));
    g_assert_null(nmc_table_get_levels(table, 1));
}

static void test_isolated_nodes(void)
{
    g_autoptr(NmcGraph) graph = parse_graph("4 1\n2 3 -1\n");
    g_assert_cmpstrv(nmc_table_get_ids(nmc_graph_get_nodes(graph)),
                     ((const char *[]){"1", "2", "3", "4", NULL}));
}

/* Wide enough that one line outgrows the first look at the file. */
static void test_round_trip(void)
{
    g_autoptr(NmcTable) table = random_table(1, 12, 6000, DATA_MIXED, 1);
    g_autofree char *text = format_as(table, "tsv");
    g_autoptr(NmcTable) again = parse_table(text);
    g_autofree char *second = format_as(again, "tsv");
    g_assert_cmpstr(text, ==, second);
    g_assert_cmpmem(nmc_table_get_column(table, 0), 96, nmc_table_get_column(again, 0), 96);
}

/* Whatever the damage, the answer is a value or an error. The sanitizers check the rest. */
static void test_damaged_text(void)
{
    static const char alphabet[] = ",;\t \"\n\r#.-'1xe\xc3\xa9";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 6000; trial++) {
        const gboolean graph = trial % 4 == 0;
        g_autoptr(GString) text = g_string_new(graph ? graphs[trial / 4 % G_N_ELEMENTS(graphs)].text
                                                     : tables[trial % G_N_ELEMENTS(tables)].text);
        for (int edit = g_rand_int_range(random, 1, 6); edit > 0; edit--) {
            const gssize at = g_rand_int_range(random, 0, (gint32)text->len + 1);
            if (g_rand_boolean(random))
                g_string_insert_c(text, at,
                                  alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)]);
            else
                g_string_erase(text, at, MIN((gssize)edit * edit, (gssize)text->len - at));
        }
        g_autoptr(NmcBytes) bytes = bytes_of(text->str);
        g_autoptr(GError) error = NULL;
        g_autoptr(NmcValue) value =
            graph ? parse_with(bytes, "type", "graph", &error)
                  : parse_with(bytes, "variables-in", trial % 4 == 1 ? "rows" : "columns", &error);
        g_assert_true(!value != !error);
        g_autofree char *written = value ? format_as(value, "json") : NULL;
        g_assert_true(!value || g_utf8_validate(written, -1, NULL));
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    add_cases("text/table", tables, G_N_ELEMENTS(tables));
    add_cases("text/graph", graphs, G_N_ELEMENTS(graphs));
    g_test_add_func("/text/what-is-an-id", test_what_is_an_id);
    g_test_add_func("/text/notes", test_notes);
    g_test_add_func("/text/transposed-hint", test_transposed_hint);
    g_test_add_func("/text/lenient", test_lenient);
    g_test_add_func("/text/isolated-nodes", test_isolated_nodes);
    g_test_add_func("/text/round-trip", test_round_trip);
    g_test_add_func("/text/damaged", test_damaged_text);
    return g_test_run();
}
