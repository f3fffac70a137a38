/* The expected values are R's. */
#include "core/distribution.h"

#include <math.h>

#define assert_close(found, expected) g_assert_cmpfloat_with_epsilon((found) / (expected), 1, 1e-10)

static void test_tails(void)
{
    assert_close(nmc_normal_tail(10), 7.61985302416053e-24);
    assert_close(nmc_normal_quantile(1e-30), -11.4640246884436);
    assert_close(nmc_normal_quantile(0.7), 0.524400512708041);
    g_assert_cmpfloat(nmc_normal_quantile(0.5), ==, 0);
    assert_close(nmc_chi_square_tail(3, 10), 0.981424063777859);
    assert_close(nmc_chi_square_tail(500, 3), 4.77167203191276e-108);
    assert_close(nmc_chi_square_tail(10100, 1e4), 0.239015325240175);
    assert_close(nmc_beta_cdf(0.2, 3, 0.5), 0.0027136820350938);
    assert_close(nmc_beta_cdf(0.9, 2, 7), 0.99999927);
    assert_close(nmc_correlation_p(-0.5, 998), 2.27810192953793e-64);
}

static void test_q_values(void)
{
    const double p[] = {0.04, 0.001, NAN, 0.03, 0.9};
    double q[G_N_ELEMENTS(p)];
    nmc_benjamini_hochberg(p, G_N_ELEMENTS(p), 4, q);
    assert_close(q[0], 0.0533333333333333);
    assert_close(q[1], 0.004);
    g_assert_true(isnan(q[2]));
    assert_close(q[3], 0.0533333333333333);
    assert_close(q[4], 0.9);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/distribution/tails", test_tails);
    g_test_add_func("/distribution/q-values", test_q_values);
    return g_test_run();
}
