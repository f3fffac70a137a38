#pragma once

#include "../core/value.h"

G_BEGIN_DECLS

/**
 * NmcBytes:
 *
 * The contents of a file: the input of the parser and the output of the formatter.
 */
#define NMC_TYPE_BYTES (nmc_bytes_get_type())
NMC_API G_DECLARE_FINAL_TYPE(NmcBytes, nmc_bytes, NMC, BYTES, NmcValue)

NMC_API NmcBytes *nmc_bytes_new(GBytes *contents);
NMC_API GBytes *nmc_bytes_get_contents(NmcBytes *self);

G_END_DECLS
