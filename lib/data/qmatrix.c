#include "data/qmatrix.h"

static void clear(NmcQMatrix *self)
{
    g_object_unref(self->basis);
    g_free(self->edges);
    g_free(self->weights);
    g_free(self->blocks);
    g_free(self->offsets);
}

NMC_DEFINE_VALUE(NmcQMatrix, nmc_qmatrix, "qmatrix", clear)
