/* A reader whose library can crash on a damaged file runs as a program of its own, and sends its
 * table through a pipe. */
#pragma once

#include "module.h"

NmcValue *nmc_isolation_ask(const char *program, const NmcModuleRequest *request, GError **error);
/* The whole of such a program. It does not return. */
NMC_API void nmc_isolation_serve(int argc, char **argv, NmcModuleFunc read) G_GNUC_NORETURN;
