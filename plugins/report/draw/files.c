#include "files.h"

#include "core/paths.h"
#include "nmc.h"
#include "paint.h"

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

static GBytes *render(const Figure *figure, FigureFormat format, GError **error)
{
    if (format == FIGURE_SVG) {
        GString *svg = g_string_new(NULL);
        figure_write_svg(figure, svg);
        return g_string_free_to_bytes(svg);
    }
    const PaintFunc paint = load_painter(error);
    return paint ? paint(figure, format, error) : NULL;
}

gboolean figure_files_add(const Figure *figure, guint formats, NmcResult *result, GError **error)
{
    for (FigureFormat format = 0; format < N_FIGURE_FORMATS; format++) {
        if (!(formats >> format & 1))
            continue;
        GBytes *contents = render(figure, format, error);
        if (!contents)
            return FALSE;
        g_autoptr(NmcBytes) part = nmc_bytes_new(contents);
        g_autofree char *name = g_strdup_printf("figure-%s.%s", figure->name, extensions[format]);
        nmc_result_add(result, name, NMC_VALUE(part));
    }
    return TRUE;
}
