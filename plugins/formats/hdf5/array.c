#include "array.h"

#include <lzf.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/read/names.h"

/* h5py's own filter. Its third parameter is the size of a chunk. */
#define LZF_FILTER 32000
#define LZF_MOST_EXPANSION 100

static size_t undo_lzf(unsigned flags, size_t n_parameters, const unsigned parameters[],
                       size_t length, size_t *size, void **buffer)
{
    const size_t room = n_parameters >= 3 && parameters[2] > 0
                            ? parameters[2]
                            : MIN(LZF_MOST_EXPANSION * length, G_MAXUINT);
    void *plain = flags & H5Z_FLAG_REVERSE ? H5allocate_memory(room, FALSE) : NULL;
    const size_t n_bytes = plain ? lzf_decompress(*buffer, length, plain, room) : 0;
    H5free_memory(n_bytes > 0 ? *buffer : plain);
    if (n_bytes > 0) {
        *buffer = plain;
        *size = room;
    }
    return n_bytes;
}

void array_register_filters(void)
{
    static const H5Z_class2_t filter = {.version = H5Z_CLASS_T_VERS,
                                        .id = LZF_FILTER,
                                        .decoder_present = 1,
                                        .name = "lzf",
                                        .filter = undo_lzf};
    if (H5Zfilter_avail(LZF_FILTER) <= 0)
        H5Zregister(&filter);
}

Handle array_open(Handle parent, const char *path)
{
    return H5Oopen(parent, path, H5P_DEFAULT);
}

Handle array_open_attribute(Handle parent, const char *name)
{
    return H5Aopen(parent, name, H5P_DEFAULT);
}

static gboolean is_attribute(Handle object)
{
    return H5Iget_type(object) == H5I_ATTR;
}

static Handle get_space(Handle object)
{
    return is_attribute(object) ? H5Aget_space(object) : H5Dget_space(object);
}

/* Returns the number of dimensions, or -1 for more than two or for no array. Others count as 1. */
int array_get_shape(Handle object, hsize_t shape[2])
{
    g_auto(Handle) space = get_space(object);
    const int rank = H5Sget_simple_extent_ndims(space);
    shape[0] = shape[1] = H5Sget_simple_extent_type(space) != H5S_NULL;
    return rank < 0 || rank > 2 ? -1 : H5Sget_simple_extent_dims(space, shape, NULL);
}

/* 0 unless it is a list, or a single value. */
hsize_t array_get_length(Handle object)
{
    hsize_t shape[2];
    return array_get_shape(object, shape) >= 0 && shape[1] == 1 ? shape[0] : 0;
}

/* At least @n_rows, in whole chunks, so that none is decompressed twice. */
hsize_t array_choose_block(Handle dataset, hsize_t n_rows)
{
    g_auto(Handle) creation = H5Dget_create_plist(dataset);
    hsize_t chunk[2] = {1, 1};
    if (H5Pget_layout(creation) != H5D_CHUNKED || H5Pget_chunk(creation, 2, chunk) < 0 || !chunk[0])
        return n_rows;
    return (n_rows + chunk[0] - 1) / chunk[0] * chunk[0];
}

static Handle get_type(Array array)
{
    const Handle type =
        is_attribute(array.object) ? H5Aget_type(array.object) : H5Dget_type(array.object);
    if (!array.member)
        return type;
    g_auto(Handle) record = type;
    const int index = H5Tget_member_index(record, array.member);
    return index < 0 ? H5I_INVALID_HID : H5Tget_member_type(record, index);
}

H5T_class_t array_get_class(Array array)
{
    g_auto(Handle) type = get_type(array);
    return H5Tget_class(type);
}

static herr_t note_cause(G_GNUC_UNUSED unsigned depth, const H5E_error2_t *entry, void *data)
{
    char **cause = data;
    if (entry->desc && (!*cause || strstr(entry->desc, "required filter"))) {
        g_free(*cause);
        *cause = g_utf8_make_valid(entry->desc, -1);
    }
    return 0;
}

/* Comes straight after the call that failed, whose own account it passes on. */
void array_set_error(Handle object, GError **error)
{
    g_autofree char *cause = NULL;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_cause, &cause);
    char name[128] = "the file";
    if (object >= 0)
        H5Iget_name(object, name, sizeof name);
    nmc_error_set(error, NMC_ERROR_DATA, "%s %s: %.200s", name,
                  cause && strstr(cause, "required filter")
                      ? "is compressed in a way that nmc lacks; save it with gzip or lzf"
                      : "is cut short or damaged",
                  cause ? cause : "it does not have the form that its format defines");
}

static gboolean read_as(Array array, Handle type, hsize_t first, hsize_t n_rows, gpointer buffer,
                        GError **error)
{
    g_auto(Handle) record = H5Tcreate(H5T_COMPOUND, H5Tget_size(type));
    if (array.member)
        H5Tinsert(record, array.member, 0, type);
    const Handle wanted = array.member ? record : type;
    hsize_t shape[2];
    const int rank = array_get_shape(array.object, shape);
    g_auto(Handle) stored = get_space(array.object);
    const hsize_t start[2] = {first, 0};
    const hsize_t count[2] = {n_rows, shape[1]};
    /* HDF5 is far faster if the shape in memory has the rank of that in the file. */
    g_auto(Handle) space = H5Screate_simple(MAX(rank, 1), count, NULL);
    gboolean done = rank >= 0 && first + n_rows <= shape[0];
    if (done && is_attribute(array.object))
        done = n_rows == shape[0] && H5Aread(array.object, wanted, buffer) >= 0;
    else if (done && n_rows > 0)
        done = (rank == 0 ||
                H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, count, NULL) >= 0) &&
               H5Dread(array.object, wanted, space, stored, H5P_DEFAULT, buffer) >= 0;
    if (!done)
        array_set_error(array.object, error);
    return done;
}

/* Whole rows, from @first. */
gboolean array_read_numbers(Array array, hsize_t first, hsize_t n_rows, double *cells,
                            GError **error)
{
    return read_as(array, H5T_NATIVE_DOUBLE, first, n_rows, cells, error);
}

static char *copy_item(const char *item, H5T_class_t class, gboolean variable, gsize size)
{
    if (class != H5T_STRING) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        return g_strdup(g_ascii_formatd(text, sizeof text, "%.15g", *(const double *)item));
    }
    char *pointer = variable ? *(char *const *)item : NULL;
    g_autofree char *text = variable ? g_strdup(pointer) : g_strndup(item, size);
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    H5free_memory(pointer);
    return g_strstrip(g_utf8_normalize(valid, -1, G_NORMALIZE_NFC));
}

/* All of a list. Numbers are spelt out. */
GStrv array_read_strings(Array array, GError **error)
{
    const hsize_t count = array_get_length(array.object);
    g_auto(Handle) stored = get_type(array);
    const H5T_class_t class = H5Tget_class(stored);
    g_auto(Handle) type = class == H5T_STRING ? H5Tget_native_type(stored, H5T_DIR_DEFAULT)
                                              : H5Tcopy(H5T_NATIVE_DOUBLE);
    const gsize size = H5Tget_size(type);
    if (!nmc_memory_check((double)count * (2 * (double)size + NMC_BYTES_FOR_A_NAME), "the names",
                          error))
        return NULL;
    g_autofree char *items = g_malloc0_n(count + 1, MAX(size, 1));
    if (count > 0 && !read_as(array, type, 0, count, items, error))
        return NULL;
    const gboolean variable = H5Tis_variable_str(type) > 0;
    GStrv strings = g_new0(char *, count + 1);
    for (gsize i = 0; i < count; i++)
        strings[i] = copy_item(items + i * size, class, variable, size);
    return strings;
}

/* Its text, or NULL. */
char *array_read_attribute(Handle parent, const char *name)
{
    g_auto(Handle) attribute = array_open_attribute(parent, name);
    g_auto(GStrv) strings =
        attribute < 0 ? NULL : array_read_strings((Array){attribute, NULL}, NULL);
    return strings ? g_strdup(strings[0]) : NULL;
}
