/* The field's text formats, and those that nmc only names. */
#include <glib/gstdio.h>

#include "cases.h"

#define TURNED "sample,x,y\na,1.5,4\nb,2,NA\n"
#define GCT_2 "#1.2\n2\t2\nName\tDescription\ta\tb\nx\t1,5\t1.5\t2\ny\t5' \"end\t4\t\n"
#define GCT_3                                                                                      \
    "#1.3\n2\t2\t1\t2\nid\tgene\ta\tb\ndose\tna\t0.5\t-666\nplate\t\tp\nx\tX\t1."                  \
    "5\t2\ny\tY\t4\tNaN\n"
#define SERIES_TOP                                                                                 \
    "!Series_title\t\"A \"5\"\" disc\"\"\n!Series_summary\t\"gr\xf6\xdf\"\n\n"                     \
    "!Sample_title\t\"one\"\t\"two\"\n!Sample_contact_city\t\"here\"\t\"here\"\n"                  \
    "!Sample_characteristics_ch1\t\"age: 31\"\t\"sex: f\"\n"                                       \
    "!Sample_characteristics_ch1\t\"sex: "                                                         \
    "m\"\t\"\"\n!series_matrix_table_begin\n\"ID_REF\"\t\"a\"\t\"b\"\n"
#define SERIES_ROWS "\"x\"\t1.5\t2\n\"y\"\t4\tnull\n"
#define SERIES_END "!series_matrix_table_end\n"
#define SPARSE "%%MatrixMarket matrix coordinate integer general\n"

// clang-format off
static const Case cases[] = {
    {"gct/version-2", GCT_2, TURNED, NULL, NULL},
    {"gct/version-3", GCT_3, TURNED, NULL, NULL},
    {"gct/from-a-spreadsheet", "#1.2,,,\r\n2,2,,\r\nName,Description,a,b\r\nx,,1.5,2\r\ny,,4,\r\n", TURNED, NULL, NULL},
    {"gct/no-descriptions", "#1.3\n2 2 0 0\nid\ta\tb\nx\t1.5\t2\ny\t4\t\n", TURNED, NULL, NULL},
    {"gct/other-way", GCT_2, "Name,a,b\nx,1.5,2\ny,4,NA\n", "variables-in", "columns"},
    {"gct/cut-short", "#1.2\n3\t2\nName\tDescription\ta\tb\nx\t\t1.5\t2\n", "!has 1 rows, and the sizes at the top say 3", NULL, NULL},
    {"gct/wrong-width", "#1.2\n1\t3\nName\tDescription\ta\tb\nx\t\t1.5\t2\n", "!line 3 has 4 fields", NULL, NULL},
    {"gct/absurd", "#1.2\n99999999999\t99999999\nName\tDescription\ta\n", "!not enough memory", NULL, NULL},
    {"gct/stray-word", "#1.2\n1\t2\nName\tDescription\ta\tb\nx\t\t1.5\t2x\n", "!line 4, column 4 (x): '2x'", NULL, NULL},
    {"gct/only-a-comment", "#1.25 mg\nx,y\n1.5,2\n", "x,y\n1.5,2\n", NULL, NULL},
    {"series/whole", SERIES_TOP SERIES_ROWS SERIES_END, TURNED, NULL, NULL},
    {"series/cut-short", SERIES_TOP SERIES_ROWS, "!cut short", NULL, NULL},
    {"series/empty", SERIES_TOP SERIES_END, "!empty table", NULL, NULL},
    {"series/stray-word", SERIES_TOP "\"x\"\t1.5\tlow\n" SERIES_END, "!line 10, column 3", NULL, NULL},
    {"portal/both-ids", "Hugo_Symbol\tEntrez_Gene_Id\ta\tb\nx\t1\t1.5\t2\ny\t\t4\tNA\n", TURNED, NULL, NULL},
    {"portal/ids-swapped", "Entrez_Gene_Id\tHugo_Symbol\ta\tb\n1\tx\t1.5\t2\n7\t\t4\t3\n", "sample,x,7\na,1.5,4\nb,2,3\n", NULL, NULL},
    {"portal/assay", "ENTITY_STABLE_ID\tNAME\tCLASS\ta\tb\nx\t1\tu\t1.5\t2\ny\t2\tv\t4\t\n", TURNED, NULL, NULL},
    {"portal/clinical", "#Patient\tAge\n#Id\tYears\n#STRING\tNUMBER\n#1\t1\nPATIENT_ID\tAGE\np\t61\nq\t[Not Available]\n", "PATIENT_ID,AGE\np,61\nq,NA\n", NULL, NULL},
    {"feature-counts", "# Program\nGeneid\tChr\tStart\tEnd\tStrand\tLength\ta\tb\nx\t1\t5;9\t7;11\t+;+\t6\t3\t0\ny\tX\t5\t8\t-\t4\t1\t2\n", "sample,x,y\na,3,1\nb,0,2\n", NULL, NULL},
    {"market/sparse", SPARSE "% note\n2 3 3\n1 1 4\n2 3 1\n1 1 2", "V1,V2,V3\n6,0,0\n0,0,1\n", NULL, NULL},
    {"market/in-rows", SPARSE "2 1 1\n2\t1\t7\n", "V1,V2\n0,7\n", "variables-in", "rows"},
    {"market/array", "%%MatrixMarket matrix array real general\n2 2\n1\n2\n3e0\n4.5\n", "V1,V2\n1,3\n2,4.5\n", NULL, NULL},
    {"market/symmetric", "%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n", "V1,V2\n1,2\n2,3\n", NULL, NULL},
    {"market/skew", "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n", "V1,V2,V3\n0,-1,-2\n1,0,-3\n2,3,0\n", NULL, NULL},
    {"market/graph", "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n", "source,target,weight\n1,2,1\n", "type", "graph"},
    {"market/complex", "%%MatrixMarket matrix coordinate complex general\n", "!real numbers", NULL, NULL},
    {"market/outside", SPARSE "2 2 1\n3 1 4\n", "!line 3: row 3, column 1 is outside", NULL, NULL},
    {"market/cut-short", SPARSE "2 2 2\n1 1 4\n", "!it has 1 of 2 entries", NULL, NULL},
    {"market/too-long", SPARSE "2 2 1\n1 1 4\n2 2 4\n", "!line 4 is past", NULL, NULL},
    {"market/absurd", SPARSE "9000000 90000000 1\n1 1 4\n", "!about 6.48e+06 GB is needed", NULL, NULL},
    {"named/parquet", "PAR1\x15\x04", "!Parquet", NULL, NULL},
    {"named/old-excel", "\xd0\xcf\x11\xe0\xa1", "!.xls", NULL, NULL},
    {"named/web-page", "<!DOCTYPE html>\n<p>a,b</p>\n", "!web page", NULL, NULL},
    {"named/json", "{\n \"format\": 1,\n \"b\": 2}\n", "!JSON", NULL, NULL},
    {"named/utf-16", "\xff\xfex", "!--encoding utf-16", NULL, NULL},
    {"sets/none", "one\tabout\n", "!there are no sets", "type", "sets"},
    {"sets/unnamed", "one\tabout\ta\n\tabout\tb\n", "!line 2 has no name", "type", "sets"},
};
// clang-format on

static void test_annotations(void)
{
    g_autoptr(NmcTable) gct = parse_table(GCT_3);
    assert_annotations(gct, "dose,plate\n0.5,p\nNA,NA\n");
    g_autoptr(NmcTable) series = parse_table(SERIES_TOP SERIES_ROWS SERIES_END);
    assert_annotations(series, "title,age,sex\none,31,m\ntwo,NA,f\n");
}

static void test_unused_option(void)
{
    g_autoptr(NmcBytes) bytes = bytes_of(TURNED);
    g_autoptr(NmcTable) table = parse_with(bytes, "sheet", "2", NULL);
    g_autofree char *notes = notes_of(table);
    assert_contains(notes, "--sheet was not used");
}

static void test_compressed_rds(void)
{
    assert_parses(gzip_of("X\n\0\0\0\3\0\4", 8), NULL, NULL, "!RDS");
}

static void assert_sets(const char *text, const char *expected)
{
    g_autoptr(NmcBytes) bytes = bytes_of(text);
    g_autoptr(NmcSets) sets = parse_with(bytes, "type", "sets", NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    for (gsize k = 0; k < nmc_sets_get_count(sets); k++) {
        g_autofree char *members = g_strjoinv(" ", (GStrv)nmc_sets_get_members(sets, k));
        g_string_append_printf(found, "%s: %s;", nmc_sets_get_name(sets, k), members);
    }
    g_assert_cmpstr(found->str, ==, expected);
}

static void test_sets(void)
{
    assert_sets("\xef\xbb\xbf"
                "a, b\tabout\tx\t\ty \t\r\n\r\nempty\tna\r\na, b\t\tz\r\n",
                "a, b: x y;a, b_2: z;");
    assert_sets("one;about;x;y\ntwo;\"a, b\";z;\n", "one: x y;two: z;");
    assert_sets("# regulators\n\"x\"\n\ny,\n", "list: x y;");
}

static void assert_reads(const char *name, const char *expected)
{
    g_autofree char *path = scratch_path(name);
    GError *error = NULL;
    gpointer table = try_operation(&error, nmc_read_get_type(), NULL, NULL, "location", path, NULL);
    assert_outcome(table, &error, expected);
}

static void test_tenx(void)
{
    static const char features[] = "E1\tx\tGene Expression\nE2\tx\tGene Expression\nE3\n";
    g_autofree char *folder = scratch_path("run");
    g_mkdir(folder, 0700);
    assert_reads("run", "!this is a folder");
    g_free(scratch_file("run/S1_matrix.mtx", SPARSE "3 2 2\n3 1 4\n1 2 1\n"));
    g_free(scratch_file("run/S1_barcodes.tsv", "AC-1\nGT-1\n"));
    assert_reads("run", "!no features.tsv");
    g_autofree char *path = scratch_path("run/S1_features.tsv.gz");
    g_autoptr(GBytes) packed = gzip_of(features, strlen(features));
    g_file_set_contents(path, g_bytes_get_data(packed, NULL), (gssize)g_bytes_get_size(packed),
                        NULL);
    assert_reads("run", "sample,x,x_2,E3\nAC-1,0,0,4\nGT-1,1,0,0\n");
    g_free(scratch_file("run/S2_matrix.mtx", SPARSE));
    assert_reads("run", "!several matrices");
    g_free(scratch_file("run/S1_barcodes.tsv", "AC-1\n"));
    assert_reads("run/S1_matrix.mtx", "!S1_barcodes.tsv: it has 1 names, but the matrix needs 2");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    add_cases("formats", cases, G_N_ELEMENTS(cases));
    g_test_add_func("/formats/annotations", test_annotations);
    g_test_add_func("/formats/unused-option", test_unused_option);
    g_test_add_func("/formats/compressed-rds", test_compressed_rds);
    g_test_add_func("/formats/sets/forms", test_sets);
    g_test_add_func("/formats/tenx", test_tenx);
    return g_test_run();
}
