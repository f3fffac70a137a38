/* nmctestsrc's linked Gaussian model, for the tests in this folder. */
#pragma once

#include "support/support.h"

/* @type is "table" or "graph". */
static inline gpointer linked_model(const char *type, int samples, int variables,
                                    double non_monotone, double missing)
{
    const GType source = nmc_test_src_get_type();
    return run_operation(source, NULL, NULL, "model", choice_value(source, "model", "gaussian"),
                         "type", choice_value(source, "type", type), "samples", samples,
                         "variables", variables, "non-monotone", non_monotone, "missing", missing,
                         NULL);
}

static inline double score_of(gpointer found, NmcGraph *truth, const char *figure)
{
    g_autoptr(NmcResult) score = run_operation(nmc_scorer_get_type(), found, truth, NULL);
    return number_fact(score, figure);
}
