#include "data/qmatrix.h"

#include <string.h>

#define FREE_OWN(self, member)                                                                     \
    g_free((self)->origin && (self)->origin->member == (self)->member ? NULL : (self)->member)

static void clear(NmcQMatrix *self)
{
    FREE_OWN(self, edges);
    FREE_OWN(self, weights);
    FREE_OWN(self, blocks);
    FREE_OWN(self, offsets);
    FREE_OWN(self, parts);
    g_object_unref(self->basis);
    g_clear_object(&self->origin);
}

NMC_DEFINE_VALUE(NmcQMatrix, nmc_qmatrix, "qmatrix", clear)

/* A Q-matrix with the members of @origin, for the caller to replace some. */
NmcQMatrix *nmc_qmatrix_borrow(NmcQMatrix *origin)
{
    NmcQMatrix *self = g_object_new(NMC_TYPE_QMATRIX, NULL);
    /* Other threads may be counting their references to it, so its header is not even read. */
    memcpy(&self->parent + 1, &origin->parent + 1, sizeof *self - sizeof self->parent);
    self->origin = g_object_ref(origin);
    g_object_ref(self->basis);
    return self;
}
