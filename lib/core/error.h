#pragma once

#include <glib.h>

#include "api.h"

G_BEGIN_DECLS

#define NMC_ERROR (nmc_error_quark())

/**
 * NmcError:
 * @NMC_ERROR_USAGE: a parameter or an input is missing or out of range
 * @NMC_ERROR_DATA: the data cannot be read or analysed
 * @NMC_ERROR_LIMIT: the job is past a stated limit, or does not fit in memory
 *
 * Failures of the system, and cancellation, are in the %G_IO_ERROR domain.
 */
typedef enum {
    NMC_ERROR_USAGE,
    NMC_ERROR_DATA,
    NMC_ERROR_LIMIT,
} NmcError;

NMC_API GQuark nmc_error_quark(void);
NMC_API void nmc_error_set(GError **error, NmcError code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
NMC_API void nmc_error_set_from_errno(GError **error, const char *action, const char *path);

/* Set @error and evaluate to FALSE, so that a check reads `return nmc_fail(…)`. */
#define nmc_fail(error, code, ...) (nmc_error_set(error, code, __VA_ARGS__), FALSE)
#define nmc_fail_errno(error, action, path) (nmc_error_set_from_errno(error, action, path), FALSE)

G_END_DECLS
