#include "modules/outcomes.h"
#include "survival/cox.h"

/* Forty samples, with many tied times. @unit scales the score. */
static NmcResult *test_formula(double unit, const char *covariates)
{
    static const char *const stages[] = {"I", "II", "III", "i", "II.", "ⅲ"};
    g_autoptr(GString) scores = g_string_new("sample,score\n");
    g_autoptr(GString) clinical = g_string_new("sample,time,event,age,stage,twice,same\n");
    for (int i = 1; i <= 40; i++) {
        g_string_append_printf(scores, "s%d,%g\n", i, unit * (i * 17 % 23 - 11));
        const int k = 41 - i;
        const int age = 40 + k * 11 % 31;
        g_string_append_printf(clinical, "s%d,%d,%d,%d,%s,%d,%d\n", k,
                               k * 7 % 13 + (k * 17 % 23 < 9) * 4, k % 4 != 0, age, stages[k % 6],
                               2 * age, k * 17 % 23);
    }
    return try_survival(scores->str, clinical->str, "covariates", covariates, NULL);
}

/* The figures are those of coxph(), survdiff() and survfit() in R's survival 3.5. */
static void test_agrees_with_r(void)
{
    static const char *const columns[] = {"hazard_ratio", "cox_p",       "lower",
                                          "upper",        "concordance", "logrank_p"};
    static const double expected[2][6] = {
        {1.005458682, 0.8598452692, 0.9465007556, 1.068089122, 0.5131086142, 0.9175775701},
        {1.002783298, 0.929577574, 0.9428374731, 1.066540493, 0.5224719101, 0.9175775701}};
    static const double fifth_point[] = {0, 6, 15, 2, 0, 0.65, 0.47124423816, 0.8965626862};
    for (int adjusted = 0; adjusted < 2; adjusted++) {
        g_autoptr(NmcResult) result = test_formula(1, adjusted ? "age, stage,twice" : NULL);
        for (gsize j = 0; j < G_N_ELEMENTS(columns); j++)
            assert_near(first_test(result, columns[j]), expected[adjusted][j], 1e-8);
        NmcTable *curves = NMC_TABLE(nmc_result_find(result, "kaplan_meier"));
        g_assert_cmpuint(nmc_table_get_n_rows(curves), ==, 28);
        for (gsize j = 0; j < G_N_ELEMENTS(fifth_point); j++)
            assert_near(nmc_table_get_column(curves, j)[4], fifth_point[j], 1e-9);
        g_assert_cmpfloat(number_fact(result, "events"), ==, 30);
    }
}

static void test_units(void)
{
    g_autoptr(NmcResult) plain = test_formula(1, "age");
    g_autoptr(NmcResult) scaled = test_formula(-1e6, "age");
    assert_near(first_test(scaled, "cox_p"), first_test(plain, "cox_p"), 1e-9);
    assert_near(log(first_test(scaled, "hazard_ratio")) * -1e6,
                log(first_test(plain, "hazard_ratio")), 1e-8);
}

static void test_nothing_to_estimate(void)
{
    g_autoptr(NmcResult) aliased = test_formula(1, "same");
    g_assert_true(isnan(first_test(aliased, "cox_p")) && isnan(first_test(aliased, "q")));

    const char *scores = "sample,x\na,4.5\nb,3\nc,2\nd,1\n";
    g_autoptr(NmcResult) ordered =
        try_survival(scores, "sample,time,event\na,1,1\nb,2,1\nc,3,1\nd,4,1\n", NULL, NULL, NULL);
    g_assert_true(isinf(first_test(ordered, "hazard_ratio")) &&
                  isnan(first_test(ordered, "cox_p")));
    g_assert_cmpfloat(first_test(ordered, "logrank_p"), <, 0.1);

    g_autoptr(NmcResult) calm =
        try_survival(scores, "sample,time,event\na,1,0\nb,2,0\nc,3,0\nd,4,0\n", NULL, NULL, NULL);
    g_assert_true(isnan(first_test(calm, "hazard_ratio")) && isnan(first_test(calm, "logrank_p")));
    g_autofree char *notes = notes_of(calm);
    assert_contains(notes, "with no event");
}

/* Without ties the estimate makes each death's term equal, on average, to the mean at risk. */
static void test_score_equation(void)
{
    enum {
        COUNT = 60
    };
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, G_TYPE_NONE, NULL);
    for (guint32 seed = 0; seed < 50; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        NmcFate fates[COUNT];
        double x[COUNT];
        double terms[COUNT];
        for (int i = 0; i < COUNT; i++) {
            fates[i] = (NmcFate){i, g_rand_boolean(random), FALSE};
            terms[i] = x[i] = pow(random_normal(random), 3) - 0.002 * seed * i;
        }
        const NmcCox cox = nmc_cox_fit(fates, COUNT, terms, 1, job);
        double weight = 0;
        double sum = 0;
        double gradient = 0;
        for (int i = COUNT; i-- > 0;) {
            weight += exp(cox.coefficient * x[i]);
            sum += exp(cox.coefficient * x[i]) * x[i];
            gradient += fates[i].event ? x[i] - sum / weight : 0;
        }
        assert_near(gradient, 0, 1e-6);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/survival/agrees-with-r", test_agrees_with_r);
    g_test_add_func("/survival/units", test_units);
    g_test_add_func("/survival/nothing-to-estimate", test_nothing_to_estimate);
    g_test_add_func("/survival/score-equation", test_score_equation);
    return g_test_run();
}
