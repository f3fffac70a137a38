/* The reports of whole commands. */
#include "core/paths.h"
#include "support/process.h"

#define NASTY "<img src=x onerror=alert(1)>"

/* The second column is a parabola of the first, the third a line, and the last is constant. */
static void write_table(const char *file, const char *header, const char *level)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(header);
    for (int row = 0; row < 300; row++) {
        const int x = (int)(100 * random_normal(random));
        g_string_append_printf(text, "\n%d,%d,%d,%s,1", x, x * x + g_rand_int_range(random, 0, 999),
                               x + g_rand_int_range(random, 0, 99), x > 0 ? level : "other");
    }
    g_free(scratch_file(file, text->str));
}

/* Runs a command into @folder, and gives its page. */
static char *report_of(const char *folder, const char *const *words)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "nmc");
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add_many(builder, "-o", folder, NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_auto(Outcome) outcome = process_finish(process_start((const char *const *)command), NULL);
    if (outcome.status != 0)
        g_error("%s", outcome.err);
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    return scratch_contents(path);
}

static gboolean exists(const char *name)
{
    g_autofree char *path = scratch_path(name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void assert_well_formed(const char *name)
{
    static const GMarkupParser parser = {0};
    g_autofree char *text = scratch_contents(name);
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, NULL, NULL);
    g_assert_true(g_markup_parse_context_parse(context, text, -1, NULL));
    g_assert_true(g_markup_parse_context_end_parse(context, NULL));
    g_assert_null(strstr(text, "<img"));
}

static void test_findings(void)
{
    write_table("plain.csv", "dose,response,twin,group,flat", "high");
    g_autofree char *page = report_of("plain", WORDS("network", "plain.csv", "--threads", "1"));
    assert_contains(page, "<b>300</b>samples");
    assert_contains(page, "2 edges are nonlinear");
    assert_contains(page, "\">dose and response</a>");
    assert_contains(page, "1 column</a> was left out");
    assert_contains(page, "<p>flat</p>");
    assert_contains(page, "g(response)");
    g_assert_false(exists("plain/figure-network.svg"));
    g_autofree char *again = report_of("plain", WORDS("network", "plain.csv", "--threads", "3"));
    g_assert_cmpstr(page, ==, again);

    g_autofree char *pairs = report_of("pairs", WORDS("pairs", "plain.csv"));
    assert_contains(pairs, "g(response)");
    g_autofree char *solve = report_of("solve", WORDS("solve", "plain.csv"));
    assert_contains(solve, "The objective, a sum over the edges, is <b>");
    g_autofree char *apply = report_of("apply", WORDS("apply", "plain/model.json", "plain.csv"));
    assert_contains(apply, "The new samples confirm <b>all ");
}

static void test_other_commands(void)
{
    g_free(scratch_file("counts.csv",
                        "eye,fair,red,dark\nblue,90,20,10\ngreen,30,30,30\nbrown,5,20,80\n"));
    g_autofree char *counts = report_of("counts", WORDS("contingency", "counts.csv"));
    assert_contains(counts, "<b>blue</b> ");
    assert_contains(counts, "which is significant");
    g_free(scratch_file("r.csv", ",a,b,c\na,1,-0.45,-0.45\nb,-0.45,1,-0.45\nc,-0.45,-0.45,1\n"));
    g_autofree char *gaussian = report_of("gaussian", WORDS("gaussian", "r.csv"));
    assert_contains(gaussian, "Nonlinear transforms do better");
    assert_contains(gaussian, "which reach 0.45");
    assert_contains(gaussian, "id=\"figure-transforms\"");
    g_free(scratch_file("square.txt", "4 4\n1 2 1\n2 3 1\n3 4 1\n4 1 1\n"));
    g_autofree char *cut = report_of("cut", WORDS("maxcut", "square.txt"));
    assert_contains(cut, "The weight of the cut is <b>4</b>");
    write_table("x.csv", "a,b,c,d,e", "high");
    g_autofree char *cca = report_of("cca", WORDS("scca", "x.csv", "x.csv"));
    assert_contains(cca, "The two tables are linked");
    assert_contains(cca, "id=\"figure-weights\"");
}

/* Weak linear edges have an mc of twice their Spearman correlation, from noise alone. */
static void test_lines_are_not_called_nonlinear(void)
{
    g_autofree char *page = report_of(
        "lines",
        WORDS("launch", "nmctestsrc samples=150 variables=400 pairs=200 shape=line noise=2 "
                        "! nmcdiscretize ! nmcpairs ! nmcreport ! nmcwrite"));
    assert_contains(page, "<b>0</b>nonlinear edges");
    g_autofree char *none = report_of(
        "none",
        WORDS("launch",
              "nmctestsrc pairs=0 ! nmcdiscretize ! nmcpairs fdr=1e-6 ! nmcreport ! nmcwrite"));
    assert_contains(none, "No edge was found");
    g_assert_null(strstr(none, "<svg"));
}

static void test_names_stay_text(void)
{
    write_table("<img src=x>.csv",
                NASTY ",</script><img src=x>,\"\"\"><img src=x \t%s%n\",]]>&lt;,<img src=x>",
                "<img src=x>");
    g_autofree char *page =
        report_of("names", WORDS("network", "<img src=x>.csv", "--figures=svg"));
    g_assert_null(strstr(page, "<img"));
    g_assert_true(strstr(page, "</script>") == g_strrstr(page, "</script>"));
    assert_contains(page, "&lt;img src=x onerror=alert(1)&gt;");
    assert_contains(page, "]]&gt;&amp;lt;");
    assert_well_formed("names/figure-network.svg");
    assert_well_formed("names/figure-scatter.svg");
    assert_well_formed("names/figure-transforms.svg");
}

static void test_switches(void)
{
    write_table("t.csv", "a,b,c,d,e", "high");
    g_free(report_of("out", WORDS("pairs", "t.csv")));
    g_auto(Outcome) only =
        RUN("nmc", "pairs", "t.csv", "-o", "out", "--no-report", "--figures", "SVG");
    g_assert_cmpint(only.status, ==, 0);
    g_assert_true(exists("out/figure-network.svg") && !exists("out/report.html"));
    g_auto(Outcome) off = RUN("nmc", "pairs", "t.csv", "-o", "out", "--no-report");
    g_assert_cmpint(off.status, ==, 0);
    g_assert_true(exists("out/edges.tsv") && !exists("out/figure-network.svg"));
    g_auto(Outcome) wrong = RUN("nmc", "pairs", "t.csv", "-o", "out", "--figures", "svg,gif");
    g_assert_cmpint(wrong.status, ==, 2);
    assert_contains(wrong.err, "'gif'");
}

static void test_png_and_pdf(void)
{
    write_table("t.csv", "a,b & <c>,遺伝子,d,e", "high");
    /* Fontconfig keeps its tables to the end. */
    g_free(scratch_file("leaks.txt", "leak:libfontconfig\n"));
    g_setenv("LSAN_OPTIONS", "suppressions=leaks.txt", TRUE);
    g_auto(Outcome) outcome = RUN("nmc", "solve", "t.csv", "-o", "painted", "--figures", "png,pdf");
    g_unsetenv("LSAN_OPTIONS");
    g_autofree char *module = nmc_folder_build_path(NMC_FOLDER_MODULES, "nmc-figures.module");
    if (!g_file_test(module, G_FILE_TEST_EXISTS)) {
        g_assert_cmpint(outcome.status, ==, 2);
        assert_contains(outcome.err, "Cairo");
        return;
    }
    g_assert_cmpint(outcome.status, ==, 0);
    g_autofree char *png = scratch_contents("painted/figure-network.png");
    g_autofree char *pdf = scratch_contents("painted/figure-network.pdf");
    g_assert_true(g_str_has_prefix(png, "\x89PNG") && g_str_has_prefix(pdf, "%PDF-"));
    g_assert_cmpint((guchar)png[18] << 8 | (guchar)png[19], ==, 3120);
}

static char *find_command(const char *page)
{
    static const char *const entities[][2] = {{"&apos;", "'"}, {"&#39;", "'"}, {"&quot;", "\""},
                                              {"&lt;", "<"},   {"&gt;", ">"},  {"&amp;", "&"}};
    const char *start = strstr(page, "nmc launch ") + strlen("nmc");
    GString *command = g_string_new_len(start, strstr(start, "</pre>") - start);
    for (gsize i = 0; i < G_N_ELEMENTS(entities); i++)
        g_string_replace(command, entities[i][0], entities[i][1], 0);
    return g_string_free(g_string_prepend(command, "\"$NMC_TEST_LAUNCHER\""), FALSE);
}

/* The page records every parameter and figure, so the same page means the same run. */
static void assert_repeats(const char *page)
{
    g_autofree char *command = find_command(page);
    g_auto(Outcome) outcome = RUN("sh", "-c", command);
    if (outcome.status != 0)
        g_error("%s: %s", command, outcome.err);
    g_autofree char *repeated = scratch_contents("nmc-repeat/report.html");
    g_assert_cmpstr(page, ==, repeated);
}

static void test_pipeline_repeats_the_run(void)
{
    const char *name = "it's \"my\" $(data) ! a=b; é\\.csv";
    write_table(name, "a,b,c,d,e", "high");
    g_free(scratch_file("pairs of mine.tsv", "source\ttarget\na\tb\nb\tc\na\td\n"));
    g_autofree char *page =
        report_of("first", WORDS("network", name, "--graph", "pairs of mine.tsv", "--basis", "bins",
                                 "--bins", "5", "--fdr", "0.012345678901234567", "--seed", "7"));
    assert_contains(page, "basis=bins bins=5");
    assert_repeats(page);
    g_autofree char *applied = report_of("second", WORDS("apply", "first/model.json", name));
    assert_repeats(applied);
}

/* Six variables follow one factor, which shortens life, and six follow another. */
static void test_modules(void)
{
    g_auto(Outcome) built = RUN("nmc", "inspect", "nmcmodules");
    if (built.status != 0) {
        g_test_skip("built without igraph");
        return;
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) genes = g_string_new("id,a1,a2,a3,a4,a5,a6,b1,b2,b3,b4,b5,b6");
    g_autoptr(GString) clinical = g_string_new("id,time,event");
    for (int row = 0; row < 200; row++) {
        const double factors[] = {random_normal(random), random_normal(random)};
        g_string_append_printf(genes, "\ns%d", row);
        for (int j = 0; j < 12; j++)
            g_string_append_printf(genes, ",%f", factors[j / 6] + 0.4 * random_normal(random));
        g_string_append_printf(clinical, "\ns%d,%f,%d", row,
                               exp(random_normal(random) - factors[0]), row % 4 > 0);
    }
    g_free(scratch_file("genes.csv", genes->str));
    g_free(scratch_file("clinical.csv", clinical->str));
    g_autofree char *page = report_of(
        "modules", WORDS("modules", "genes.csv", "--survival", "clinical.csv", "--min-size", "4"));
    assert_contains(page, "Survival is associated with 1 of the 2 modules");
    assert_contains(page, "among 200 samples with 150 events");
    assert_contains(strstr(page, "id=\"figure-kaplan-meier\""), ">100</text>");
    assert_contains(page, ">M2</text>");
    assert_repeats(page);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/report/findings", test_findings);
    g_test_add_func("/report/other-commands", test_other_commands);
    g_test_add_func("/report/lines-are-not-called-nonlinear", test_lines_are_not_called_nonlinear);
    g_test_add_func("/report/names-stay-text", test_names_stay_text);
    g_test_add_func("/report/switches", test_switches);
    g_test_add_func("/report/png-and-pdf", test_png_and_pdf);
    g_test_add_func("/report/pipeline-repeats-the-run", test_pipeline_repeats_the_run);
    g_test_add_func("/report/modules", test_modules);
    return g_test_run();
}
