#include "core/error.h"

#include <errno.h>
#include <gio/gio.h>

G_DEFINE_QUARK(nmc - error - quark, nmc_error)

/**
 * nmc_error_set:
 * @error: return location for the error
 * @code: the kind of failure
 * @format: a printf() format that names the cause and, where there is one, the remedy
 * @...: its arguments
 */
void nmc_error_set(GError **error, NmcError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(NMC_ERROR, code, format, arguments));
    va_end(arguments);
}

/**
 * nmc_error_set_from_errno:
 * @error: return location for the error
 * @action: the verb that failed, as in "cannot @action @path"
 * @path: (type filename): the file
 */
void nmc_error_set_from_errno(GError **error, const char *action, const char *path)
{
    const int code = errno;
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code), "cannot %s %s: %s", action, path,
                g_strerror(code));
}
