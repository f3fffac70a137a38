#include "files.h"

#include "core/paths.h"
#include "nmc.h"
#include "paint.h"

typedef struct {
    const GPtrArray *figures;
    guint formats;
    GBytes **files;
    NmcJob *job;
} Rendering;

static const char *const extensions[N_FIGURE_FORMATS] = {"svg", "png", "pdf"};

/* The module stays loaded, as Pango's types must. */
static PaintFunc load_painter(GError **error)
{
    g_autofree char *path = nmc_folder_build_path(NMC_FOLDER_MODULES, "nmc-figures.module");
    GModule *module = g_module_open(path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    gpointer function;
    if (!module || !g_module_symbol(module, "nmc_figure_paint", &function)) {
        nmc_error_set(error, NMC_ERROR_USAGE,
                      "PNG and PDF figures need an nmc that is built with Cairo and Pango (%s); "
                      "SVG figures do not",
                      g_module_error());
        return NULL;
    }
    g_module_make_resident(module);
    return (PaintFunc)function;
}

/* Sets a bit of @formats for each FigureFormat in @list, such as "svg,pdf", which may be NULL. */
gboolean figure_files_choose(const char *list, guint *formats, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(list ? list : "", ", ", -1);
    *formats = 0;
    for (gsize i = 0; names[i]; i++) {
        FigureFormat format = 0;
        while (format < N_FIGURE_FORMATS && g_ascii_strcasecmp(names[i], extensions[format]) != 0)
            format++;
        if (format < N_FIGURE_FORMATS)
            *formats |= 1U << format;
        else if (*names[i])
            return nmc_fail(error, NMC_ERROR_USAGE,
                            "figures can be svg, png or pdf, with commas between, and not '%s'",
                            names[i]);
    }
    return *formats <= 1U << FIGURE_SVG || load_painter(error);
}

static void render(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Rendering *rendering = data;
    const Figure *figure = rendering->figures->pdata[task / N_FIGURE_FORMATS];
    const FigureFormat format = task % N_FIGURE_FORMATS;
    if (!(rendering->formats >> format & 1))
        return;
    if (format == FIGURE_SVG) {
        GString *svg = g_string_new(NULL);
        figure_write_svg(figure, svg);
        rendering->files[task] = g_string_free_to_bytes(svg);
        return;
    }
    GError *error = NULL;
    const PaintFunc paint = load_painter(&error);
    rendering->files[task] = paint ? paint(figure, format, &error) : NULL;
    if (error)
        nmc_job_fail(rendering->job, error);
}

/* Adds a part to @result for each of @figures in each of @formats. */
gboolean figure_files_add(const GPtrArray *figures, guint formats, NmcResult *result, NmcJob *job,
                          GError **error)
{
    const gsize n_tasks = formats ? (gsize)figures->len * N_FIGURE_FORMATS : 0;
    g_autofree GBytes **files = g_new0(GBytes *, n_tasks);
    Rendering rendering = {figures, formats, files, job};
    const gboolean done =
        n_tasks == 0 || nmc_job_for_each(job, "drawing", n_tasks, render, &rendering, error);
    for (gsize task = 0; task < n_tasks; task++) {
        if (!files[task])
            continue;
        const Figure *figure = figures->pdata[task / N_FIGURE_FORMATS];
        g_autoptr(NmcBytes) part = nmc_bytes_new(files[task]);
        g_autofree char *name =
            g_strdup_printf("figure-%s.%s", figure->name, extensions[task % N_FIGURE_FORMATS]);
        nmc_result_add(result, name, NMC_VALUE(part));
    }
    return done;
}
