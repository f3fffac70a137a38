#include "cca/study.h"
#include "data/subset.h"

#define TABLES 40
#define TOO_MANY 7 /* of those at a level of 5%: the chance is 0.003 */

typedef struct {
    const char *name;
    const char *method;
    const char *options;
    gsize shape[3];
    enum {
        PLAIN,
        SKEWED,
        SHARED_GAPS,
        BATCHES
    } kind;
} Noise;

static const Noise noises[] = {
    {"sparse", "scca", "components=1", {40, 40, 12}, PLAIN},
    {"fitted-transforms", "cca", "components=1 transform=nmc", {210, 6, 6}, PLAIN},
    {"many-variables", "cca", "components=1", {50, 21, 21}, PLAIN},
    {"skewed", "cca", "components=1", {60, 4, 4}, SKEWED},
    {"shared-gaps", "cca", "components=1", {80, 8, 8}, SHARED_GAPS},
    {"adjusted", "scca", "components=1 l1-x=1 l1-y=1 adjust=v1", {60, 200, 100}, BATCHES},
};

static void disguise(const Study *study, const Noise *noise)
{
    for (gsize side = 0; side < 2; side++) {
        for (gsize i = 0; i < study->n * study->widths[side]; i++) {
            double *cell = &study->cells[side][i];
            const gsize sample = i % study->n;
            if (noise->kind == SKEWED)
                *cell = exp(3 * *cell);
            else if (noise->kind == SHARED_GAPS && i >= study->n && sample % 2 == 0)
                *cell = NAN;
            else if (noise->kind == BATCHES)
                *cell = (double)(sample % 5) + (i < study->n ? 0 : *cell);
        }
    }
}

static void test_noise(gconstpointer data)
{
    const Noise *noise = data;
    gsize significant = 0;
    double held_out = 0;
    for (guint32 seed = 0; seed < TABLES; seed++) {
        g_auto(Study) study =
            study_new(seed, noise->shape[0], noise->shape[1], noise->shape[2], 0, 0);
        disguise(&study, noise);
        g_autoptr(NmcResult) result = analyse(noise->method, &study, noise->options);
        significant += !(figures(result, "p")[0] >= 0.05);
        held_out += figures(result, "held_out")[0] / TABLES;
    }
    g_assert_cmpuint(significant, <, TOO_MANY);
    assert_near(held_out, 0, 1.1 / sqrt(noise->shape[0] * TABLES) * 4);
}

/* Later sparse components pick up the same factor in other variables. That is no new finding. */
static void test_one_factor_is_one_component(void)
{
    gsize significant = 0;
    for (guint32 seed = 0; seed < 10; seed++) {
        g_auto(Study) study = study_new(seed, 210, 40, 40, 20, 1);
        g_autoptr(NmcResult) result = analyse("scca", &study, "l1-x=0.3 l1-y=0.3 components=2");
        g_assert_cmpfloat(figures(result, "p")[0], <, 1e-9);
        g_assert_cmpfloat(figures(result, "held_out")[1], >, 0.5);
        significant += figures(result, "p")[1] < 0.05;
    }
    g_assert_cmpuint(significant, <=, 2);
}

static void test_few_samples_have_power(void)
{
    g_auto(Study) study = study_new(1, 15, 30, 20, 15, 1.5);
    g_autoptr(NmcResult) result = analyse("scca", &study, "components=1");
    g_assert_cmpfloat(figures(result, "p")[0], <, 0.005);
}

static void test_nonlinear(void)
{
    g_auto(Study) study = study_new(2, 250, 60, 40, 0, 0);
    for (gsize s = 0; s < 250; s++)
        study.cells[1][s] = 0.3 * study.cells[1][s] + fabs(study.cells[0][s]) * 2;
    g_autoptr(NmcResult) linear =
        analyse("scca", &study, "components=1 l1-x=0.15 l1-y=0.18 start=best");
    g_autoptr(NmcResult) fitted =
        analyse("scca", &study, "components=1 l1-x=0.15 l1-y=0.18 start=best transform=nmc");
    g_assert_cmpfloat(figures(linear, "held_out")[0], <, 0.3);
    g_assert_cmpfloat(figures(fitted, "held_out")[0], >, 0.85);
    g_assert_cmpfloat(component(fitted, "x_weights", 0)[0], >, 0.95);
}

static void test_order_of_samples(void)
{
    g_auto(Study) study = study_new(3, 45, 12, 8, 3, 0.7);
    g_autoptr(GArray) backwards = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 s = 0; s < 45; s++)
        g_array_prepend_val(backwards, s);
    NmcValue *tables[4];
    for (gsize side = 0; side < 2; side++) {
        NmcTable *table = table_of(study.cells[side], 45, study.widths[side]);
        nmc_table_take_ids(table, "id", nmc_table_generate_names("s", 45));
        tables[1 + side] = NMC_VALUE(table);
        tables[3 * side] = NMC_VALUE(nmc_table_subset(table, backwards, NULL, NULL));
    }
    g_autoptr(NmcResult) plain = try_inputs(NULL, "scca", tables + 1, 2, "");
    g_autoptr(NmcResult) turned =
        try_inputs(NULL, "scca", (NmcValue *[]){tables[0], tables[2]}, 2, "");
    g_autoptr(NmcResult) crossed =
        try_inputs(NULL, "scca", (NmcValue *[]){tables[1], tables[3]}, 2, "");
    assert_near(figures(plain, "held_out")[0], figures(turned, "held_out")[0], 1e-4);
    assert_near(figures(plain, "p")[0], figures(turned, "p")[0], 1e-9);
    g_assert_cmpfloat(figures(plain, "held_out")[0], ==, figures(crossed, "held_out")[0]);
    for (gsize i = 0; i < 4; i++)
        g_object_unref(tables[i]);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(noises); i++) {
        g_autofree char *path = g_strconcat("/held-out/noise/", noises[i].name, NULL);
        g_test_add_data_func(path, &noises[i], test_noise);
    }
    g_test_add_func("/held-out/one-factor-is-one-component", test_one_factor_is_one_component);
    g_test_add_func("/held-out/few-samples-have-power", test_few_samples_have_power);
    g_test_add_func("/held-out/nonlinear", test_nonlinear);
    g_test_add_func("/held-out/order-of-samples", test_order_of_samples);
    return g_test_run();
}
