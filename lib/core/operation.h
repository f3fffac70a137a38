#pragma once

#include "error.h"
#include "job.h"
#include "param.h"
#include "value.h"

G_BEGIN_DECLS

#define NMC_MAX_INPUTS 8
#define NMC_MAX_PORT_TYPES 6

/**
 * NmcPort:
 * @name: an input's name, which is also its pad's. The main input is "sink".
 * @types: (skip): the `get_type` functions of the values that pass through it
 * @optional: whether an input may be absent
 */
typedef struct {
    const char *name;
    GType (*types[NMC_MAX_PORT_TYPES])(void);
    gboolean optional;
} NmcPort;

/**
 * NmcOperationInfo:
 * @name: the method's name. Its element is this with "nmc" in front.
 * @summary: one line for users
 * @inputs: its inputs; unused ones have no name
 * @output: its output, with no types if it has none
 * @params: (array length=n_params): its parameters
 * @n_params: their number
 * @settings_size: the size of the structure that the parameters fill
 * @check: (nullable): refuses settings that cannot work, before any data flows
 * @run: does the work. An absent input is %NULL. It returns a new value, or an input that it
 *   passes through, or %NULL: for failure if it sets the error, and otherwise for no output.
 * @streams: whether its one input is a stream that it keeps state of, in nmc_job_get_state(). It
 *   is run on each piece, then without an input for as long as it gives a value. Empty bytes are
 *   the end of the stream.
 *
 * All that there is to declare about a method.
 */
typedef struct {
    const char *name;
    const char *summary;
    NmcPort inputs[NMC_MAX_INPUTS];
    NmcPort output;
    const NmcParam *params;
    gsize n_params;
    gsize settings_size;
    gboolean (*check)(gconstpointer settings, GError **error);
    NmcValue *(*run)(gconstpointer settings, NmcValue *const *inputs, NmcJob *job, GError **error);
    gboolean streams;
    /*< private >*/
    gpointer reserved[4];
} NmcOperationInfo;

/* The members of an NmcOperationInfo that describe @table and the file's `Settings`. */
#define NMC_PARAMS(table)                                                                          \
    .params = (table), .n_params = G_N_ELEMENTS(table), .settings_size = sizeof(Settings)

/* Defines `type_name_get_type()`, for a subclass of NmcOperation that @info declares. */
#define NMC_DEFINE_OPERATION(TypeName, type_name, info)                                            \
    GType type_name##_get_type(void)                                                               \
    {                                                                                              \
        static gsize type;                                                                         \
        if (g_once_init_enter(&type))                                                              \
            g_once_init_leave(&type, nmc_operation_register(#TypeName, &(info)));                  \
        return type;                                                                               \
    }

/**
 * NmcOperation:
 *
 * The base class of every method. Set its properties, then call [method@Operation.run].
 */
#define NMC_TYPE_OPERATION (nmc_operation_get_type())
NMC_API G_DECLARE_DERIVABLE_TYPE(NmcOperation, nmc_operation, NMC, OPERATION, GObject)

/**
 * NmcOperationClass:
 * @parent_class: the parent
 * @info: the method's declaration
 */
struct _NmcOperationClass {
    GObjectClass parent_class;
    const NmcOperationInfo *info;
};

NMC_API GType nmc_operation_register(const char *type_name, const NmcOperationInfo *info);
NMC_API const NmcOperationInfo *nmc_operation_type_get_info(GType type);
NMC_API gsize nmc_operation_info_count_inputs(const NmcOperationInfo *info);
NMC_API gboolean nmc_port_accepts(const NmcPort *port, GType type);
NMC_API char *nmc_port_describe(const NmcPort *port);

NMC_API void nmc_operation_want(NmcOperation *self, GType type);
NMC_API void nmc_operation_protect(NmcOperation *self, const char *path);
NMC_API void nmc_operation_reset(NmcOperation *self);
NMC_API gboolean nmc_operation_check(NmcOperation *self, GError **error);
NMC_API gboolean nmc_operation_run(NmcOperation *self, NmcValue *const *inputs, gsize n_inputs,
                                   NmcValue **output, GCancellable *cancellable, GError **error);

G_END_DECLS
