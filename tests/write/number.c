#include <float.h>

#include "io/number.h"
#include "support/support.h"

static double draw(GRand *random, int trial)
{
    return ldexp(random_normal(random), trial % 3 ? g_rand_int_range(random, -20, 40)
                                                  : g_rand_int_range(random, -1070, 1020));
}

static void test_parse_matches_glib(void)
{
    static const char *const formats[] = {"%.17g", "%.16g", "%.18e", "%.6f", "%.3e", "%.25g"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 120000; trial++) {
        char text[400];
        double value = 0;
        g_ascii_formatd(text, sizeof text, formats[trial / 3 % 6], draw(random, trial));
        g_assert_true(nmc_number_parse(text, '.', &value));
        g_assert_cmpfloat(value, ==, g_ascii_strtod(text, NULL));
    }
}

static void test_parse_is_strict(void)
{
    static const char *const words[] = {"",      "-",    ".",   "e5",  "1e", "1e+",
                                        "1.2.3", "0x10", "1 2", "nan", "1,5"};
    double value;
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        g_assert_false(nmc_number_parse(words[i], '.', &value));
    g_assert_true(nmc_number_parse("-Inf", '.', &value) && value == -INFINITY);
    g_assert_true(nmc_number_parse("1e99999999999999999999", '.', &value) && value == INFINITY);
    g_assert_true(nmc_number_parse("+,5E-30", ',', &value) && value == 0.5e-30);
    g_assert_true(nmc_number_parse("9007199254740993", '.', &value) && value == 9007199254740992.0);
}

static void test_format(void)
{
    static const double plain[] = {0,       1,    -1.5,          100,     342,   0.001,
                                   0.00009, 1e10, 9.99999999996, DBL_MAX, 5e-324};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    char text[NMC_NUMBER_SIZE];
    char expected[NMC_NUMBER_SIZE];
    for (gsize i = 0; i < G_N_ELEMENTS(plain); i++) {
        nmc_number_format(text, plain[i], 10);
        g_assert_cmpstr(text, ==, g_ascii_formatd(expected, sizeof expected, "%.10g", plain[i]));
    }
    for (int trial = 0; trial < 60000; trial++) {
        const double value = draw(random, trial);
        const gsize length = nmc_number_format(text, value, 10);
        g_assert_cmpuint(length, ==, strlen(text));
        g_assert_cmpfloat(fabs(g_ascii_strtod(text, NULL) - value), <=, 5.1e-10 * fabs(value));
        nmc_number_format(text, value, NMC_DIGITS_EXACT);
        g_assert_cmpfloat(g_ascii_strtod(text, NULL), ==, value);
    }
}

/* Short decimals come back as they were typed, and the edges of each range read back exactly. */
static void test_format_exactly(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    char text[NMC_NUMBER_SIZE];
    char typed[NMC_NUMBER_SIZE];
    for (int trial = 0; trial < 60000; trial++) {
        g_ascii_formatd(typed, sizeof typed, trial % 2 ? "%.15g" : "%.4g", draw(random, 1));
        const double value = g_ascii_strtod(typed, NULL);
        nmc_number_format(text, value, NMC_DIGITS_EXACT);
        g_assert_cmpstr(text, ==, g_ascii_formatd(typed, sizeof typed, "%.15g", value));
    }
    for (int i = 0; i < 2 * 600; i++) {
        const int power = i % 600 - 300;
        double value = nextafter(nextafter(pow(i < 600 ? 2 : 10, power), 0), 0);
        for (int step = 0; step < 5; step++) {
            nmc_number_format(text, value, NMC_DIGITS_EXACT);
            g_assert_cmpfloat(g_ascii_strtod(text, NULL), ==, value);
            value = nextafter(value, INFINITY);
        }
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/number/parse-matches-glib", test_parse_matches_glib);
    g_test_add_func("/number/parse-is-strict", test_parse_is_strict);
    g_test_add_func("/number/format", test_format);
    g_test_add_func("/number/format-exactly", test_format_exactly);
    return g_test_run();
}
