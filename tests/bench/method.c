/* method NAME [OPTION VALUE]...: runs a method through the C interface. */
#include <nmc/nmc.h>

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(NmcMethod) method = argc > 1 ? nmc_method_new(argv[1], &error) : NULL;
    for (int i = 2; !error && i + 1 < argc; i += 2)
        nmc_method_set(method, argv[i], argv[i + 1], &error);
    g_autoptr(NmcResult) result = method && !error ? nmc_method_run(method, NULL, &error) : NULL;
    if (error)
        g_printerr("%s\n", error->message);
    return result ? 0 : 1;
}
