/* u is the normalised minimiser of ½‖a − Σwₖ‖² + C Σ ωₖ‖wₖ‖, found by exact updates of one copy at
 * a time. In the eigenvectors of Lₖ, its modes, such an update is one scalar equation. */
#include "cca/selector.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "kernels/column-kernels.h"
#include "kernels/dispatch.h"

#define MAX_SWEEPS 10
#define MAX_NEWTON_STEPS 50

/* A vector on a group's members whose dual norm √(rᵀM⁻¹r) is known. As M ⪰ I, the norm of another
 * is at most that plus their distance, which spares most groups the change to modes. */
typedef struct {
    double *vector;
    double norm;
} Landmark;

typedef struct {
    const NmcPathway *pathway; /* NULL for a variable in none */
    const guint32 *members;
    gsize size;
    double omega;
    double *stiffness; /* M's eigenvalues */
    double *copy;
    gboolean active;
    Landmark of_field;
    Landmark of_residual;
} Group;

struct NmcSelector {
    gsize n_variables;
    const guint32 *all;
    double selection;
    gsize n_groups;
    gsize n_pathways;
    Group *groups;
    gsize strongest; /* the group that would be the last to go */
    double *storage;
    double *residual; /* a − u */
    double *sum;      /* u */
    double *local;    /* these three have room for the largest group */
    double *modal;
    float *floats;
};

/* ω is about the largest dual norm that noise gives any of the groups: its mean, and the reach of
 * the luckiest. With the mean alone, single variables would crowd out the pathways. */
static double *set_up_group(Group *group, double *storage, double smoothness, gsize n_groups)
{
    group->stiffness = storage;
    group->copy = storage + group->size;
    group->of_field.vector = storage + 2 * group->size;
    group->of_residual.vector = storage + 3 * group->size;
    double trace = 0;
    for (gsize i = 0; i < group->size; i++) {
        group->stiffness[i] = 1 + (group->pathway ? smoothness * group->pathway->roughness[i] : 0);
        trace += 1 / group->stiffness[i];
    }
    group->omega = sqrt(trace) + sqrt(2 * log(n_groups));
    return storage + 4 * group->size;
}

/* @all is 0, 1, 2, … for each variable. @smoothness is γ times each pathway's mean degree. */
NmcSelector *nmc_selector_new(const NmcPathways *pathways, const guint32 *all, double smoothness,
                              double selection)
{
    const gsize p = pathways->n_variables;
    NmcSelector *self = g_new(NmcSelector, 1);
    *self = (NmcSelector){.n_variables = p, .all = all, .selection = selection};
    self->n_pathways = pathways->distinct->len;
    self->groups = g_new(Group, self->n_pathways + p);
    g_autofree gboolean *covered = g_new0(gboolean, p);
    gsize total = p;
    for (gsize k = 0; k < self->n_pathways; k++) {
        const NmcPathway *pathway = nmc_pathways_get(pathways, k);
        const guint32 *members = (const guint32 *)pathway->members->data;
        self->groups[self->n_groups++] =
            (Group){.pathway = pathway, .members = members, .size = pathway->members->len};
        total += pathway->members->len;
        for (guint i = 0; i < pathway->members->len; i++)
            covered[members[i]] = TRUE;
    }
    for (gsize j = 0; j < p; j++)
        if (!covered[j])
            self->groups[self->n_groups++] = (Group){.members = all + j, .size = 1};
    self->storage = g_new0(double, 4 * (total + p));
    self->residual = self->storage;
    self->sum = self->storage + p;
    self->local = self->storage + 2 * p;
    self->modal = self->storage + 3 * p;
    self->floats = nmc_memory_aligned(nmc_column_stride(p), sizeof(float));
    double *next = self->storage + 4 * p;
    for (gsize k = 0; k < self->n_groups; k++)
        next = set_up_group(&self->groups[k], next, smoothness, self->n_groups);
    return self;
}

void nmc_selector_free(NmcSelector *self)
{
    g_free(self->groups);
    g_free(self->storage);
    g_free(self->floats);
    g_free(self);
}

/* A clique's modes: the reflection that swaps the first axis with the constant vector. */
static void reflect(const double *from, double *to, gsize n)
{
    const double level = 1 / sqrt(n);
    double sum = 0;
    for (gsize i = 0; i < n; i++)
        sum += from[i];
    const double along = (level * sum - from[0]) / (1 - level);
    for (gsize i = 0; i < n; i++)
        to[i] = from[i] - along * (level - (i == 0));
}

/* Between self->local and self->modal. */
static void change_basis(const NmcSelector *self, const Group *group, gboolean to_modes)
{
    const NmcColumnKernels *kernels = nmc_kernels()->columns;
    const gsize n = group->size;
    const gsize stride = nmc_column_stride(n);
    const double *from = to_modes ? self->local : self->modal;
    double *to = to_modes ? self->modal : self->local;
    if (n > 1 && !group->pathway->links) {
        reflect(from, to, n);
    } else if (n == 1 || !group->pathway->modes) {
        memcpy(to, from, n * sizeof(double));
    } else if (to_modes) {
        memset(self->floats + stride - NMC_COLUMN_UNIT, 0, NMC_COLUMN_UNIT * sizeof(float));
        for (gsize i = 0; i < n; i++)
            self->floats[i] = (float)from[i];
        kernels->dots(to, (NmcColumns){group->pathway->modes, stride, FALSE}, self->all, n,
                      self->floats);
    } else {
        memset(self->floats, 0, stride * sizeof(float));
        kernels->combine(self->floats, (NmcColumns){group->pathway->modes, stride, FALSE},
                         self->all, n, from);
        for (gsize i = 0; i < n; i++)
            to[i] = self->floats[i];
    }
}

/* Whether the dual norm of @values, plus the copy if @with_copy, is above @level on the group. If
 * so, that vector's modes are in self->modal and its norm is the landmark's. */
static gboolean exceeds(const NmcSelector *self, const Group *group, const double *values,
                        gboolean with_copy, Landmark *landmark, double level)
{
    double squares = 0;
    double distance = 0;
    for (gsize i = 0; i < group->size; i++) {
        const double value = values[group->members[i]] + (with_copy ? group->copy[i] : 0);
        self->local[i] = value;
        squares += value * value;
        distance += (value - landmark->vector[i]) * (value - landmark->vector[i]);
    }
    if (squares <= level * level || landmark->norm + sqrt(distance) <= level)
        return FALSE;
    change_basis(self, group, TRUE);
    double dual = 0;
#pragma omp simd reduction(+ : dual)
    for (gsize i = 0; i < group->size; i++)
        dual += self->modal[i] * self->modal[i] / group->stiffness[i];
    memcpy(landmark->vector, self->local, group->size * sizeof(double));
    landmark->norm = sqrt(dual);
    return landmark->norm > level;
}

/* The smallest C at which every copy is zero. */
static double find_ceiling(NmcSelector *self, const double *field)
{
    double ceiling = 0;
    const gsize first = self->strongest;
    for (gsize step = 0; step < self->n_groups; step++) {
        const gsize k = first + step - (first + step < self->n_groups ? 0 : self->n_groups);
        Group *group = &self->groups[k];
        if (exceeds(self, group, field, FALSE, &group->of_field, ceiling * group->omega)) {
            ceiling = group->of_field.norm / group->omega;
            self->strongest = k;
        }
    }
    return ceiling;
}

/* Turns a residual's modes r into the copy's, r·ρ/(ρ + level·m), where ρ is the copy's own norm:
 * Σ m r²/(ρ + level·m)² = 1. Newton's method on that sum's inverse root rises to it from 0. */
static void shrink(double *modal, const double *stiffness, gsize n, double level)
{
    double rho = 0;
    for (gsize step = 0; step < MAX_NEWTON_STEPS && level > 0; step++) {
        double sum = 0;
        double slope = 0;
#pragma omp simd reduction(+ : sum, slope)
        for (gsize i = 0; i < n; i++) {
            const double inverse = 1 / (rho + level * stiffness[i]);
            const double term = stiffness[i] * modal[i] * modal[i] * inverse * inverse;
            sum += term;
            slope += term * inverse;
        }
        const double rise = sum * (sqrt(sum) - 1) / slope;
        rho += rise;
        if (!(rise > 1e-5 * rho))
            break;
    }
    for (gsize i = 0; i < n && level > 0; i++)
        modal[i] *= rho / (rho + level * stiffness[i]);
}

static void update(const NmcSelector *self, Group *group, double penalty)
{
    const double level = penalty * group->omega;
    const gboolean was_active = group->active;
    group->active = exceeds(self, group, self->residual, was_active, &group->of_residual, level);
    if (!group->active && !was_active)
        return;
    if (group->active) {
        shrink(self->modal, group->stiffness, group->size, level);
        change_basis(self, group, FALSE);
    }
    for (gsize i = 0; i < group->size; i++) {
        const double value = group->active ? self->local[i] : 0;
        self->residual[group->members[i]] -= value - group->copy[i];
        group->copy[i] = value;
    }
}

/* Adds the copies up afresh, so that a variable in none is exactly 0. Returns the relative change.
 */
static double add_copies(const NmcSelector *self, double *weights)
{
    memset(weights, 0, self->n_variables * sizeof(double));
    for (const Group *group = self->groups; group < self->groups + self->n_groups; group++)
        for (gsize i = 0; group->active && i < group->size; i++)
            weights[group->members[i]] += group->copy[i];
    double change = 0;
    double size = G_MINDOUBLE;
#pragma omp simd reduction(+ : change, size)
    for (gsize j = 0; j < self->n_variables; j++) {
        change += (weights[j] - self->sum[j]) * (weights[j] - self->sum[j]);
        size += weights[j] * weights[j];
        self->sum[j] = weights[j];
    }
    return sqrt(change / size);
}

/* Writes a multiple of u for the @field a, and returns C. Each call goes on from the last one's
 * copies, so it need not finish. */
double nmc_selector_step(NmcSelector *self, const double *field, double tolerance, double *weights)
{
    const double penalty = self->selection * find_ceiling(self, field);
    for (gsize j = 0; j < self->n_variables; j++)
        self->residual[j] = field[j] - self->sum[j];
    gboolean any = FALSE;
    for (gsize sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        /* Stale copies can hide a group from the first sweep, and then all go. */
        const gboolean whole = !any;
        any = FALSE;
        for (Group *group = self->groups; group < self->groups + self->n_groups; group++) {
            if (whole || group->active)
                update(self, group, penalty);
            any |= group->active;
        }
        if (add_copies(self, weights) <= tolerance)
            break;
    }
    return penalty;
}

/* Each pathway's part of ‖u‖². A variable's square goes to its copies by their sizes. */
void nmc_selector_share(const NmcSelector *self, const double *weights, double *shares)
{
    double *totals = memset(self->local, 0, self->n_variables * sizeof(double));
    for (const Group *group = self->groups; group < self->groups + self->n_groups; group++)
        for (gsize i = 0; i < group->size; i++)
            totals[group->members[i]] += fabs(group->copy[i]);
    const double whole = nmc_kernels()->dot(weights, weights, self->n_variables);
    for (gsize k = 0; k < self->n_pathways; k++) {
        const Group *group = &self->groups[k];
        shares[k] = 0;
        for (gsize i = 0; i < group->size; i++) {
            const guint32 j = group->members[i];
            if (group->copy[i] != 0 && weights[j] != 0)
                shares[k] += weights[j] * weights[j] / whole * fabs(group->copy[i]) / totals[j];
        }
    }
}
