/* nmc inspect: help on elements. */
#include "inspect.h"

#include <stdio.h>

#include "api/property.h"
#include "console.h"
#include "element.h"

static int compare_features(gconstpointer a, gconstpointer b)
{
    return g_strcmp0(GST_OBJECT_NAME(a), GST_OBJECT_NAME(b));
}

void inspect_list(void)
{
    GList *factories =
        g_list_sort(gst_registry_get_feature_list(gst_registry_get(), GST_TYPE_ELEMENT_FACTORY),
                    compare_features);
    printf("Elements:\n");
    for (const GList *item = factories; item; item = item->next)
        if (g_str_has_prefix(GST_OBJECT_NAME(item->data), "nmc"))
            console_entry(
                GST_OBJECT_NAME(item->data),
                gst_element_factory_get_metadata(item->data, GST_ELEMENT_METADATA_DESCRIPTION));
    printf("\nnmc inspect ELEMENT shows an element's pads and properties.\n");
    gst_plugin_feature_list_free(factories);
}

static void print_port(const char *name, const char *verb, const NmcPort *port)
{
    g_autofree char *kinds = nmc_port_describe(port);
    g_autofree char *text =
        g_strdup_printf("%s a %s%s", verb, kinds, port->optional ? " (optional)" : "");
    console_entry(name, text);
}

static void print_pads(const NmcOperationInfo *info)
{
    printf("\nPads:\n");
    for (gsize i = 0; i < nmc_operation_info_count_inputs(info); i++)
        print_port(info->inputs[i].name, "takes", &info->inputs[i]);
    if (info->output.types[0])
        print_port("src", "gives", &info->output);
}

static void print_property(GstElement *element, GParamSpec *spec)
{
    g_autofree char *value = nmc_property_describe_value(spec);
    g_autofree char *term = g_strconcat(spec->name, "=", value, NULL);
    g_autoptr(GString) help = g_string_new(g_param_spec_get_blurb(spec));
    if (G_IS_PARAM_SPEC_INT(spec))
        g_string_append_printf(help, ". From %d to %d", G_PARAM_SPEC_INT(spec)->minimum,
                               G_PARAM_SPEC_INT(spec)->maximum);
    else if (G_IS_PARAM_SPEC_DOUBLE(spec))
        g_string_append_printf(help, ". From %g to %g", G_PARAM_SPEC_DOUBLE(spec)->minimum,
                               G_PARAM_SPEC_DOUBLE(spec)->maximum);
    g_autofree char *text = nmc_property_describe(spec, G_OBJECT(element), help->str);
    console_entry(term, text);
}

/* The "nmc" at the start of a name may be left out. */
gboolean inspect_element(const char *name, GError **error)
{
    g_autofree char *prefixed = g_strconcat("nmc", name, NULL);
    GstElement *made = gst_element_factory_make(prefixed, NULL);
    if (!made)
        made = gst_element_factory_make(name, NULL);
    if (!made)
        return nmc_fail(error, NMC_ERROR_USAGE, "there is no element named '%s'; see nmc inspect",
                        name);
    g_autoptr(GstElement) element = gst_object_ref_sink(made);
    printf("%s: %s\n", GST_OBJECT_NAME(gst_element_get_factory(element)),
           gst_element_get_metadata(element, GST_ELEMENT_METADATA_DESCRIPTION));
    if (NMC_GST_IS_ELEMENT(element))
        print_pads(nmc_gst_element_get_info(NMC_GST_ELEMENT(element)));

    printf("\nProperties:\n");
    guint n_specs;
    g_autofree GParamSpec **specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &n_specs);
    for (guint i = 0; i < n_specs; i++)
        if (specs[i]->owner_type != GST_TYPE_OBJECT && (specs[i]->flags & G_PARAM_WRITABLE))
            print_property(element, specs[i]);
    return TRUE;
}
