#include "cca/method.h"

#include <string.h>

#include "cca/transforms.h"

/* @self starts as zeros, and is cleared afterwards even if this fails. */
gboolean nmc_learner_init(NmcLearner *self, NmcCcaMethod *method, NmcRows rows, GError **error)
{
    self->method = method;
    self->training = nmc_training_new(method->views, rows);
    if (nmc_transforms_fit(self->training, error))
        self->prepared = method->prepare(method, self->training, error);
    return self->prepared != NULL;
}

gboolean nmc_learner_fit(NmcLearner *self, const double *penalties, NmcEffort effort,
                         gsize n_components, GError **error)
{
    const NmcView *sides = self->method->views->sides;
    n_components = MIN(n_components, self->training->rows.n - 1);
    n_components = MIN(n_components, MIN(sides[0].n_variables, sides[1].n_variables));
    for (gsize side = 0; side < 2; side++) {
        g_free(self->fit.weights[side]);
        self->fit.weights[side] = g_new0(double, n_components *sides[side].n_variables + 1);
    }
    self->fit.n_components = n_components;
    self->fit.converged = TRUE;
    return self->method->fit(self->method, self->prepared, penalties, effort, &self->fit, error);
}

/* Frees what further fits would need. The latest fit stays. */
void nmc_learner_rest(NmcLearner *self)
{
    if (self->prepared)
        self->method->release(g_steal_pointer(&self->prepared));
}

void nmc_learner_clear(NmcLearner *self)
{
    nmc_learner_rest(self);
    g_clear_pointer(&self->training, nmc_training_free);
    g_clear_pointer(&self->fit.weights[0], g_free);
    g_clear_pointer(&self->fit.weights[1], g_free);
}

/* The one @given value, or @rungs to choose from if that is negative. */
NmcLadder nmc_ladder_new(const char *name, double given, const double *rungs, gsize n_rungs,
                         gsize start)
{
    if (given >= 0)
        return (NmcLadder){name, 1, 0, {given}};
    NmcLadder ladder = {name, n_rungs, start, {0}};
    memcpy(ladder.rungs, rungs, n_rungs * sizeof *rungs);
    return ladder;
}

gboolean nmc_penalty_check(const char *option, double given, GError **error)
{
    return given >= 0 || given == -1 ||
           nmc_fail(error, NMC_ERROR_USAGE, "--%s must not be negative, except -1 for auto",
                    option);
}
