#include "data/bytes.h"

struct _NmcBytes {
    NmcValue parent;
    GBytes *contents;
};

static void clear(NmcBytes *self)
{
    g_bytes_unref(self->contents);
}

NMC_DEFINE_VALUE(NmcBytes, nmc_bytes, "byte stream", clear)

/**
 * nmc_bytes_new:
 * @contents: (transfer full): the bytes
 *
 * Returns: (transfer full): a value that holds them
 */
NmcBytes *nmc_bytes_new(GBytes *contents)
{
    NmcBytes *self = g_object_new(NMC_TYPE_BYTES, NULL);
    self->contents = contents;
    return self;
}

/**
 * nmc_bytes_get_contents:
 * @self: a value
 *
 * Returns: (transfer none): its bytes
 */
GBytes *nmc_bytes_get_contents(NmcBytes *self)
{
    return self->contents;
}
