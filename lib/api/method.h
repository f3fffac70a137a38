#pragma once

#include <gio/gio.h>

#include "../data/result.h"

G_BEGIN_DECLS

/**
 * NmcMethod:
 *
 * One of nmc's commands, such as "network" or "cca", as a call. It has the command's arguments and
 * options under the same names, and gives the same result.
 *
 * ```c
 * g_autoptr(NmcMethod) method = nmc_method_new("network", &error);
 * nmc_method_set_input(method, "table", NMC_VALUE(table), &error);
 * nmc_method_set_number(method, "fdr", 0.01, &error);
 * g_autoptr(NmcResult) result = nmc_method_run(method, NULL, &error);
 * ```
 *
 * A method does one run at a time, and can run again. Any number of methods can run at once, on
 * the same values.
 */
#define NMC_TYPE_METHOD (nmc_method_get_type())
NMC_API G_DECLARE_FINAL_TYPE(NmcMethod, nmc_method, NMC, METHOD, GObject)

NMC_API GStrv nmc_list_methods(void);
NMC_API NmcMethod *nmc_method_new(const char *name, GError **error);

NMC_API gboolean nmc_method_set(NmcMethod *self, const char *name, const char *text,
                                GError **error);
NMC_API gboolean nmc_method_set_number(NmcMethod *self, const char *name, double number,
                                       GError **error);
NMC_API gboolean nmc_method_set_input(NmcMethod *self, const char *name, NmcValue *value,
                                      GError **error);

NMC_API NmcResult *nmc_method_run(NmcMethod *self, GCancellable *cancellable, GError **error);
NMC_API void nmc_method_run_async(NmcMethod *self, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data);
NMC_API NmcResult *nmc_method_run_finish(NmcMethod *self, GAsyncResult *result, GError **error);

NMC_API GStrv nmc_method_list_arguments(NmcMethod *self);
NMC_API GStrv nmc_method_list_options(NmcMethod *self);
NMC_API char *nmc_method_describe(NmcMethod *self, const char *name);
NMC_API GType nmc_method_get_input_type(NmcMethod *self, const char *name);

G_END_DECLS
