/* A data frame, such as obs: a group with an array for each column, or before anndata 0.7 one
 * array of records. */
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "parts.h"

typedef struct {
    Handle file;
    Handle frame;
    gsize n_rows;
} Frame;

static gboolean is_group(Handle object)
{
    return H5Iget_type(object) == H5I_GROUP;
}

static GStrv list_members(Handle dataset)
{
    g_auto(Handle) type = H5Dget_type(dataset);
    const int count = H5Tget_class(type) == H5T_COMPOUND ? H5Tget_nmembers(type) : 0;
    GStrv names = g_new0(char *, MAX(count, 0) + 1);
    for (int i = 0; i < count; i++) {
        char *name = H5Tget_member_name(type, i);
        names[i] = g_utf8_make_valid(name ? name : "", -1);
        H5free_memory(name);
    }
    return names;
}

static GStrv encode(GStrv strings, double *cells)
{
    GPtrArray *levels = g_ptr_array_new();
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; strings[i]; i++) {
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, strings[i]));
        if (place == 0 && *strings[i]) {
            g_ptr_array_add(levels, g_strdup(strings[i]));
            g_hash_table_insert(places, strings[i], GUINT_TO_POINTER(place = levels->len));
        }
        cells[i] = place > 0 ? (double)place - 1 : NAN;
    }
    g_ptr_array_add(levels, NULL);
    return (GStrv)g_ptr_array_free(levels, FALSE);
}

/* Each version of the format has kept the categories in another place. */
static Handle open_categories(const Frame *frame, Handle column, const char *name)
{
    if (is_group(column))
        return array_open(column, "categories");
    g_autofree char *path = is_group(frame->frame)
                                ? g_strconcat("__categories/", name, NULL)
                                : g_strconcat("/uns/", name, "_categories", NULL);
    return array_open(is_group(frame->frame) ? frame->frame : frame->file, path);
}

static gboolean apply_mask(Handle column, double *cells, gsize count, GError **error)
{
    g_auto(Handle) mask = is_group(column) ? array_open(column, "mask") : H5I_INVALID_HID;
    if (array_get_length(mask) != count)
        return TRUE;
    g_autofree double *masked = nmc_memory_try(count, sizeof(double), "the annotations", error);
    if (!masked || !array_read_numbers((Array){mask, NULL}, 0, count, masked, error))
        return FALSE;
    for (gsize i = 0; i < count; i++)
        cells[i] = masked[i] != 0 ? NAN : cells[i];
    return TRUE;
}

static GStrv read_strings(Handle object, const char *member, GError **error)
{
    g_auto(Handle) values = is_group(object) ? array_open(object, "values") : H5I_INVALID_HID;
    return array_read_strings((Array){is_group(object) ? values : object, member}, error);
}

/* Numbers, strings, codes with categories, or any of these with a mask. */
static gboolean read_column(const Frame *frame, const char *name, double *cells, GStrv *levels,
                            GError **error)
{
    const gboolean records = !is_group(frame->frame);
    g_auto(Handle) column = array_open(frame->frame, records ? "." : name);
    g_auto(Handle) categories = open_categories(frame, column, name);
    g_auto(Handle) stored = array_open(column, !is_group(column) ? "."
                                               : categories >= 0 ? "codes"
                                                                 : "values");
    const Array array = {stored, records ? name : NULL};
    if (array_get_length(stored) != frame->n_rows)
        return nmc_fail(error, NMC_ERROR_DATA, "it does not have a value for each sample");
    if (array_get_class(array) == H5T_STRING) {
        g_auto(GStrv) strings = array_read_strings(array, error);
        *levels = strings ? encode(strings, cells) : NULL;
        return strings && apply_mask(column, cells, frame->n_rows, error);
    }
    if (!array_read_numbers(array, 0, frame->n_rows, cells, error) ||
        (categories >= 0 && !(*levels = read_strings(categories, NULL, error))))
        return FALSE;
    const double n_levels = *levels ? g_strv_length(*levels) : 0;
    for (gsize i = 0; *levels && i < frame->n_rows; i++)
        cells[i] = cells[i] >= 0 && cells[i] < n_levels ? floor(cells[i]) : NAN;
    return apply_mask(column, cells, frame->n_rows, error);
}

/* The names of the rows of the frame at @path. */
GStrv frame_read_index(Handle file, const char *path, GError **error)
{
    g_auto(Handle) frame = array_open(file, path);
    g_auto(GStrv) members = is_group(frame) ? NULL : list_members(frame);
    if (members && members[0])
        return read_strings(frame, members[0], error);
    g_autofree char *name = array_read_attribute(frame, "_index");
    name = name ? name : g_strdup("_index");
    g_auto(Handle) index = array_open(frame, name);
    g_auto(Handle) codes = array_open(index, "codes");
    if (codes < 0)
        return read_strings(index, NULL, error);
    const Frame whole = {file, frame, array_get_length(codes)};
    g_autofree double *cells = nmc_memory_try(whole.n_rows, sizeof(double), "the names", error);
    g_auto(GStrv) levels = NULL;
    if (!cells || !read_column(&whole, name, cells, &levels, error))
        return NULL;
    GStrv names = g_new0(char *, whole.n_rows + 1);
    for (gsize i = 0; i < whole.n_rows; i++)
        names[i] = g_strdup(levels && !isnan(cells[i]) ? levels[(gsize)cells[i]] : "");
    return names;
}

static GStrv list_columns(Handle frame)
{
    if (is_group(frame)) {
        g_auto(Handle) order = array_open_attribute(frame, "column-order");
        return array_read_strings((Array){order, NULL}, NULL);
    }
    g_auto(GStrv) members = list_members(frame);
    return members[0] ? g_strdupv(members + 1) : NULL;
}

/* The columns of obs become the annotations. One that cannot be read is named, and left missing. */
gboolean frame_annotate(NmcTable *table, Handle file, const NmcModuleRequest *request,
                        GError **error)
{
    g_auto(Handle) obs = array_open(file, "obs");
    const Frame frame = {file, obs, nmc_table_get_n_rows(table)};
    g_auto(GStrv) names = list_columns(obs);
    if (!names || !names[0])
        return TRUE;
    double *cells;
    g_autoptr(NmcTable) annotations =
        nmc_table_allocate(frame.n_rows, (const char *const *)names, &cells, error);
    for (gsize j = 0; annotations && names[j]; j++, cells += frame.n_rows) {
        g_auto(GStrv) levels = NULL;
        g_autoptr(GError) failure = NULL;
        if (!read_column(&frame, names[j], cells, &levels, &failure)) {
            g_ptr_array_add(request->remarks, g_strdup_printf("the annotation %s was not read: %s",
                                                              names[j], failure->message));
            for (gsize i = 0; i < frame.n_rows; i++)
                cells[i] = NAN;
        } else if (levels) {
            nmc_table_take_levels(annotations, j, g_steal_pointer(&levels));
        }
    }
    if (annotations)
        nmc_table_take_annotations(table, g_object_ref(annotations));
    return annotations != NULL;
}
