#include "correlation/solve/convention.h"

#include <math.h>

#include "correlation/pair/singular.h"

#define CLEAR_SIGN 1e-5

/* Makes a transform the standardised rank, or with lambda the standardised variable. */
void nmc_convention_set_plain(const NmcQMatrix *q, gsize node, double *coefficients)
{
    const NmcVariable *variable = &q->basis->variables[node];
    const double *anchor = nmc_qmatrix_get_anchor(q, node);
    for (gsize k = 0; k < variable->full.lookup->dim; k++)
        coefficients[variable->offset + k] = anchor ? anchor[k] : k == 0;
    nmc_normalise(coefficients + variable->offset, variable->full.lookup->dim);
}

void nmc_convention_flip(const NmcVariable *variable, double *coefficients)
{
    for (gsize k = 0; k < variable->full.lookup->dim; k++)
        coefficients[variable->offset + k] *= -1;
}

/* Gives a group of transforms the sign that makes them rise with their variables, on the whole. If
 * they are level, the first variable's first clear coefficient decides. */
static void fix_group(const NmcQMatrix *q, const guint32 *nodes, gsize n_nodes,
                      double *coefficients)
{
    const NmcVariable *variables = q->basis->variables;
    const NmcVariable *lead = &variables[nodes[0]];
    double trend = 0;
    for (gsize i = 0; i < n_nodes; i++) {
        if (nmc_qmatrix_get_anchor(q, nodes[i]))
            return;
        trend += coefficients[variables[nodes[i]].offset];
    }
    for (gsize k = 0; k < lead->full.lookup->dim && fabs(trend) < CLEAR_SIGN; k++)
        trend = coefficients[lead->offset + k];
    for (gsize i = 0; i < n_nodes && trend < 0; i++)
        nmc_convention_flip(&variables[nodes[i]], coefficients);
}

/* A sign is free for each component under the sum objective, and otherwise for each variable,
 * unless lambda ties it. A variable with no edge is left plain. */
void nmc_convention_fix(const NmcAdjacency *adjacency, const NmcComponents *components,
                        NmcObjective objective, double *coefficients)
{
    for (gsize c = 0; c < components->count; c++) {
        const gsize n_nodes = components->first[c + 1] - components->first[c];
        const gsize group = objective == NMC_OBJECTIVE_SUM ? n_nodes : 1;
        for (gsize i = components->first[c]; i < components->first[c + 1]; i += group)
            fix_group(adjacency->q, components->nodes + i, group, coefficients);
    }
    for (gsize i = 0; i < adjacency->q->basis->n_variables; i++)
        if (adjacency->degrees[i] == 0)
            nmc_convention_set_plain(adjacency->q, i, coefficients);
}
