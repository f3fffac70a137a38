#include "paths.h"

#include <gst/gst.h>

#include "config.h"

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return g_strcmp0(*(char *const *)a, *(char *const *)b);
}

/* Both folders are relative to the launcher's own. */
static GPtrArray *list_files(const char *built, const char *installed, const char *pattern)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *home = g_path_get_dirname(self ? self : NMC_BINDIR "/nmc");
    g_autofree char *marker = g_build_filename(home, "..", "build.ninja", NULL);
    g_autofree char *folder =
        g_canonicalize_filename(g_file_test(marker, G_FILE_TEST_EXISTS) ? built : installed, home);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (g_pattern_match_simple(pattern, name))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

/* The files of the commands. */
GPtrArray *paths_list_pipelines(void)
{
    return list_files("../pipelines", "../" NMC_PIPELINE_DIR, "*.pipeline");
}

/* Loads the plugins that were built with this launcher, whatever GStreamer's own path holds. */
gboolean paths_load_plugins(GError **error)
{
    g_autoptr(GPtrArray) paths = list_files("../plugins", "../" NMC_PLUGIN_DIR, "libgstnmc*.so");
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GstPlugin) plugin = gst_plugin_load_file(paths->pdata[i], error);
        if (!plugin)
            return FALSE;
    }
    return TRUE;
}
