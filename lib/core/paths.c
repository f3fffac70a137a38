#include "core/paths.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"

static const struct {
    const char *built;
    const char *installed;
} folders[] = {
    [NMC_FOLDER_PIPELINES] = {"pipelines", NMC_PIPELINE_DIR},
    [NMC_FOLDER_PLUGINS] = {"plugins", NMC_PLUGIN_DIR},
    [NMC_FOLDER_MODULES] = {"plugins", NMC_LIB_DIR "/nmc"},
};

static char *library_folder;

/* At load time, because the loader's path may be relative to a working folder that changes. */
__attribute__((constructor)) static void find_library(void)
{
    Dl_info library;
    g_autofree char *path = dladdr(folders, &library) ? realpath(library.dli_fname, NULL) : NULL;
    library_folder = g_path_get_dirname(path ? path : "/");
}

/* The path of the file @name in @folder, which need not exist, or with NULL of the folder. */
char *nmc_folder_build_path(NmcFolder folder, const char *name)
{
    g_autofree char *build = g_path_get_dirname(library_folder);
    g_autofree char *marker = g_build_filename(build, "nmc-build-tree", NULL);
    if (g_file_test(marker, G_FILE_TEST_EXISTS))
        return g_build_filename(build, folders[folder].built, name, NULL);
    g_autofree char *prefix =
        g_str_has_suffix(library_folder, "/" NMC_LIB_DIR)
            ? g_strndup(library_folder, strlen(library_folder) - strlen(NMC_LIB_DIR))
            : g_strdup(NMC_PREFIX);
    g_autofree char *path = g_canonicalize_filename(folders[folder].installed, prefix);
    return g_build_filename(path, name, NULL);
}
