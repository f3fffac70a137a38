#include "model/parse.h"
#include "support/support.h"

static NmcModel *try_parse(const char *json, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(json, strlen(json));
    return nmc_model_parse(bytes, error);
}

static NmcModel *parse_model(const char *json)
{
    g_autoptr(GError) error = NULL;
    NmcModel *model = try_parse(json, &error);
    g_assert_no_error(error);
    return model;
}

static NmcTable *part_of(NmcResult *result, const char *name)
{
    return NMC_TABLE(nmc_result_find(result, name));
}

static void assert_same_cells(NmcTable *found, NmcTable *expected)
{
    g_assert_true(g_strv_equal(nmc_table_get_names(found), nmc_table_get_names(expected)));
    for (gsize j = 0; j < nmc_table_get_n_columns(expected); j++) {
        for (gsize s = 0; s < nmc_table_get_n_rows(expected); s++) {
            const double cell = nmc_table_get_column(expected, j)[s];
            g_assert_cmpint(!isnan(cell), ==, !isnan(nmc_table_get_column(found, j)[s]));
            if (!isnan(cell))
                assert_near(nmc_table_get_column(found, j)[s], cell, 1e-8);
        }
    }
}

static void test_saved_model_repeats_the_fit(void)
{
    for (guint32 seed = 0; seed < 20; seed++) {
        g_autoptr(NmcTable) table = random_table(seed, 150, 11, seed % N_DATA_KINDS, 2);
        g_autoptr(NmcValue) basis =
            run_operation(nmc_discretize_get_type(), table, NULL, "basis", seed % 2, NULL);
        g_autoptr(NmcValue) q = run_operation(nmc_build_qmatrix_get_type(), basis, NULL, NULL);
        g_autoptr(NmcResult) fit = run_operation(nmc_solve_get_type(), q, NULL, "lambda",
                                                 seed < 10 ? 0 : 0.4, "starts", 1, NULL);
        g_autofree char *json = format_as(nmc_result_find(fit, "model"), "json");
        g_autoptr(NmcModel) model = parse_model(json);
        g_autofree char *again = format_as(model, "json");
        g_assert_cmpstr(again, ==, json);
        if (seed < 10)
            assert_contains(json, "\"format_version\": 1,");
        g_autoptr(NmcResult) applied = run_operation(nmc_apply_get_type(), table, model, NULL);
        assert_same_cells(part_of(applied, "transformed"), part_of(fit, "transformed"));
        g_assert_cmpuint(count_edges(applied), ==, count_edges(fit));
        g_assert_cmpfloat(number_fact(applied, "out_of_range_cells"), ==, 0);
    }
}

static void test_edges_in_a_new_cohort(void)
{
    g_autoptr(NmcTable) table = random_table(1, 400, 12, DATA_CONTINUOUS, 3);
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    g_autoptr(NmcResult) fit =
        run_operation(nmc_relevance_get_type(), basis, NULL, "fdr", 1e-4, NULL);
    NmcValue *model = nmc_result_find(fit, "model");
    g_autoptr(NmcResult) same = run_operation(nmc_apply_get_type(), table, model, NULL);
    g_assert_cmpuint(count_edges(same), >=, 3);
    for (gsize e = 0; e < count_edges(same); e++)
        assert_near(edge_column(same, "correlation")[e], edge_column(same, "fitted")[e], 1e-9);
    g_assert_cmpfloat(number_fact(same, "replicated"), ==, (double)count_edges(same));
    g_autoptr(NmcTable) noise = random_table(2, 400, 12, DATA_GAPS, 0);
    g_autoptr(NmcResult) other = run_operation(nmc_apply_get_type(), noise, model, NULL);
    g_assert_cmpfloat(number_fact(other, "replicated"), ==, 0);
    g_assert_cmpfloat(edge_column(other, "n")[0], <, 400);
}

static void test_version_1_opens(void)
{
    g_autofree char *json =
        contents_of(g_test_get_filename(G_TEST_DIST, "model", "version-1.json", NULL));
    g_autoptr(NmcModel) model = parse_model(json);
    g_autofree char *again = format_as(model, "json");
    g_assert_cmpstr(again, ==, json);
    g_autoptr(NmcTable) table = parse_table("sex,extra,bill_length_mm,species\n"
                                            "male,1,39.25,Adelie\n"
                                            "male,7,39.3,Emperor\n"
                                            "NA,2,900,Gentoo\n");
    g_autoptr(NmcResult) result = run_operation(nmc_apply_get_type(), table, model, NULL);
    g_autofree char *text = format_as(result, "csv");
    g_assert_cmpstr(text, ==,
                    "sample,species,bill_length_mm,sex\n"
                    "1,-1.082050319,-1.36995292,-0.991031209\n"
                    "2,NA,-0.4430128583,-0.991031209\n"
                    "3,1.124603588,1.278855598,NA\n");
    g_autofree char *notes = notes_of(result);
    assert_contains(notes, "lacks 1 of the model's 4 variables: flipper_length_mm");
    g_assert_cmpfloat(number_fact(result, "unseen_cells"), ==, 1);
    g_assert_cmpfloat(number_fact(result, "out_of_range_cells"), ==, 1);
    g_assert_cmpuint(count_edges(result), ==, 2);
}

static char *model_text(const char *variables, const char *rest)
{
    char *text = g_strdup_printf("{'format': 'nmc-model', 'format_version': 2, 'complete': false, "
                                 "'variables': [%s], 'edges': []%s}",
                                 variables, rest);
    return g_strdelimit(text, "'", '"');
}

#define LINE(name, view) "{'name': '" name "', 'type': 'linear', 'center': 1, 'scale': 2" view "}"
#define IN_X ", 'view': 'x'"
#define IN_Y ", 'view': 'y'"

static void test_views_and_scores(void)
{
    g_autofree char *json =
        model_text(LINE("a", IN_X) "," LINE("b", IN_X) "," LINE("a", IN_Y) "," LINE(
                       "c", IN_Y) "," LINE("d", IN_Y) "," LINE("e", IN_Y),
                   ", 'scores': [{'name': 'one', 'variables': [0, 1], 'weights': [2, -4]},"
                   "{'name': 'one', 'variables': [2], 'weights': [10]}]");
    g_autoptr(NmcModel) model = parse_model(json);
    g_autoptr(NmcTable) x = parse_table("b,a\n2,5\nNA,4\nNA,NA\n");
    g_autoptr(NmcResult) result = run_operation(nmc_apply_get_type(), x, model, NULL);
    g_autofree char *scores = format_as(part_of(result, "x_scores"), "csv");
    assert_contains(scores, "sample,one\n1,2\n2,3\n");

    GError *error = NULL;
    g_autoptr(NmcTable) both = parse_table("b,a,c,d\n2,5,1,4\n3,4,0,1\n");
    g_assert_null(try_operation(&error, nmc_apply_get_type(), both, model, NULL));
    assert_error_names(&error, "--view x or y");
    g_assert_null(try_operation(&error, nmc_apply_get_type(), both, model, "view", "z", NULL));
    assert_error_names(&error, "no view 'z'");
    g_autoptr(NmcResult) chosen =
        run_operation(nmc_apply_get_type(), both, model, "view", "Y", NULL);
    g_assert_cmpfloat(nmc_table_get_column(part_of(chosen, "y_scores"), 0)[0], ==, 20);
}

static void test_labels_match_however_they_were_read(void)
{
    g_autofree char *json = model_text("{'name': 'stage', 'type': 'categorical', 'levels': ['1', "
                                       "'2', 'last', 'low'], 'values': [-1, 0.5, -1, 0.5]}",
                                       "");
    g_autoptr(NmcModel) model = parse_model(json);
    static const char *const tables[] = {"z,stage\n5,2\n3,1\n3,2\n", "stage,z\nlow,5\nlast,3\n"};
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autoptr(NmcTable) table = parse_table(tables[i]);
        g_autoptr(NmcResult) result = run_operation(nmc_apply_get_type(), table, model, NULL);
        const double *cells = nmc_table_get_column(part_of(result, "transformed"), 0);
        g_assert_true(cells[0] == 0.5 && cells[1] == -1);
    }
}

static void test_unsuitable_tables(void)
{
    static const char *const cases[][3] = {
        {"x,y\n5,2\n3,1\n", "", "names such as 'a', and the table such as 'x'"},
        {"y,a\n5,low\n3,low\n", "", "'a' is a number in the model"},
        {"y,a\n5,2\n3,1\n", ", 'adjusted': ['site']", "after --adjust site"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        g_autofree char *json = model_text(LINE("a", ""), cases[i][1]);
        g_autoptr(NmcModel) model = parse_model(json);
        g_autoptr(NmcTable) table = parse_table(cases[i][0]);
        g_assert_null(try_operation(&error, nmc_apply_get_type(), table, model, NULL));
        assert_error_names(&error, cases[i][2]);
    }
}

static void test_damaged_models(void)
{
    static const char *const cases[][3] = {
        {"", "", "lacks its 'variables'"},
        {"7", "", "variable 1 of the model"},
        {LINE("a", "") "," LINE("a", ""), "", "'a' twice"},
        {LINE("a", ", 'view': '../x'"), "", "its view"},
        {LINE("a", ", 'scale': 0"), "", "a scale other than 0"},
        {"{'name': 'a', 'type': 'numeric', 'values': [1, 2, 3], 'range': [0, 1], 'cuts': [2, 1]}",
         "", "do not rise"},
        {"{'name': 'a', 'type': 'numeric', 'values': [1, 2], 'range': [0, 1], 'cuts': []}", "",
         "one cut fewer"},
        {"{'name': 'a', 'type': 'categorical', 'values': [1], 'levels': [2]}", "",
         "one level for each"},
        {LINE("a", ""), ", 'edges': [[0, 1, 0.5]]", "edge 1 of the model"},
        {LINE("a", ""), ", 'scores': [{'name': 's', 'variables': [-1], 'weights': [1]}]",
         "score 1"},
        {LINE("a", ""), ", 'format_version': 3", "format version 3"},
        {LINE("a", ""), ", 'format': 'other'", "not a model.json"},
        {LINE("a", ""), ", 'x': [[[[[[[[[[[[[[[[[[[[", "not a model.json"},
        {LINE("a", ""), "} {'x': 1", "not a model.json"},
        {LINE("a", ""), ", 'x': [1", "damaged or cut short"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        g_autofree char *json = model_text(cases[i][0], cases[i][1]);
        g_assert_null(try_parse(json, &error));
        assert_error_names(&error, cases[i][2]);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/apply/saved-model-repeats-the-fit", test_saved_model_repeats_the_fit);
    g_test_add_func("/apply/edges-in-a-new-cohort", test_edges_in_a_new_cohort);
    g_test_add_func("/apply/version-1-opens", test_version_1_opens);
    g_test_add_func("/apply/views-and-scores", test_views_and_scores);
    g_test_add_func("/apply/labels-match", test_labels_match_however_they_were_read);
    g_test_add_func("/apply/unsuitable-tables", test_unsuitable_tables);
    g_test_add_func("/apply/damaged-models", test_damaged_models);
    return g_test_run();
}
