/* AnnData's .h5ad, and the .h5 matrices of 10x Genomics. This is a program, because the HDF5
 * library crashes on many damaged files. */
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/read/isolation.h"
#include "io/read/names.h"
#include "parts.h"

static gboolean exists(Handle parent, const char *path)
{
    g_auto(Handle) object = array_open(parent, path);
    return object >= 0;
}

static herr_t add_child(G_GNUC_UNUSED hid_t group, const char *name,
                        G_GNUC_UNUSED const H5L_info_t *info, void *names)
{
    g_ptr_array_add(names, g_utf8_make_valid(name, -1));
    return 0;
}

static GPtrArray *list_children(Handle file, const char *path)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_auto(Handle) group = array_open(file, path);
    H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, add_child, names);
    return names;
}

static char *list_layers(Handle file)
{
    g_autoptr(GPtrArray) layers = list_children(file, "layers");
    if (exists(file, "raw/X") || exists(file, "raw.X"))
        g_ptr_array_add(layers, g_strdup("raw"));
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < layers->len; i++)
        nmc_text_list(list, i, layers->pdata[i]);
    nmc_text_list_end(list, layers->len);
    return g_string_free(list, FALSE);
}

/* Takes @ids and @names, of which the later is NULL if either could not be read. */
static NmcTable *build(const Matrix *matrix, GStrv taken_ids, GStrv taken_names,
                       const NmcModuleRequest *request, GError **error)
{
    g_auto(GStrv) ids = taken_ids;
    g_auto(GStrv) names = taken_names;
    if (!names)
        return NULL;
    if (g_strv_length(ids) != matrix->n_rows || g_strv_length(names) != matrix->n_columns) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "its matrix is %zu by %zu, but it names %u samples and %u variables",
                      matrix->n_rows, matrix->n_columns, g_strv_length(ids), g_strv_length(names));
        return NULL;
    }
    nmc_names_make_unique(names, request->remarks);
    double *cells;
    g_autoptr(NmcTable) table =
        nmc_table_allocate(matrix->n_rows, (const char *const *)names, &cells, error);
    if (!table || !matrix_read(matrix, cells, request->job, error))
        return NULL;
    nmc_table_take_ids(table, "sample", g_steal_pointer(&ids));
    return g_steal_pointer(&table);
}

static NmcTable *read_anndata(Handle file, const NmcModuleRequest *request, GError **error)
{
    const char *layer = g_strcmp0(request->layer, "X") == 0 ? NULL : request->layer;
    g_autofree char *layer_path = g_strconcat("layers/", layer, NULL);
    const gboolean raw = layer && g_str_equal(layer, "raw") && !exists(file, layer_path);
    const gboolean old = exists(file, "raw.X");
    g_auto(Handle) object = array_open(file, raw     ? (old ? "raw.X" : "raw/X")
                                             : layer ? layer_path
                                                     : "X");
    g_autofree char *layers = list_layers(file);
    if (object < 0) {
        nmc_error_set(error, NMC_ERROR_DATA, "this AnnData file has no matrix '%s'; %s%s",
                      layer ? layer : "X", *layers ? "--layer can name " : "it has no layers",
                      layers);
        return NULL;
    }
    g_ptr_array_add(
        request->remarks,
        g_strdup_printf("this is AnnData, and the values are its %s%s%s", layer ? layer : "X",
                        *layers && !layer ? "; --layer can name " : "", layer ? "" : layers));
    Matrix matrix;
    if (!matrix_describe(&matrix, object, error))
        return NULL;
    GStrv ids = frame_read_index(file, "obs", error);
    GStrv names = ids ? frame_read_index(file,
                                         !raw  ? "var"
                                         : old ? "raw.var"
                                               : "raw/var",
                                         error)
                      : NULL;
    g_autoptr(NmcTable) table = build(&matrix, ids, names, request, error);
    return table && frame_annotate(table, file, request, error) ? g_steal_pointer(&table) : NULL;
}

/* The one group is "matrix" from Cell Ranger 3 on, and before that it is named for the genome. */
static NmcTable *read_tenx(Handle file, const NmcModuleRequest *request, GError **error)
{
    g_autoptr(GPtrArray) groups = list_children(file, "/");
    g_auto(Handle) group = array_open(file, groups->len == 1 ? groups->pdata[0] : "matrix");
    g_auto(Handle) barcodes = array_open(group, "barcodes");
    g_auto(Handle) features =
        array_open(group, exists(group, "features") ? "features/name" : "gene_names");
    if (barcodes < 0 || features < 0 || request->layer) {
        nmc_error_set(error, NMC_ERROR_DATA, "this HDF5 file is %s",
                      request->layer ? "not AnnData, so it has no --layer"
                                     : "neither AnnData nor one matrix from 10x Genomics");
        return NULL;
    }
    g_ptr_array_add(request->remarks,
                    g_strdup("this is a 10x Genomics matrix, with cells as samples"));
    Matrix matrix;
    if (!matrix_describe(&matrix, group, error))
        return NULL;
    GStrv ids = array_read_strings((Array){barcodes, NULL}, error);
    return build(&matrix, ids, ids ? array_read_strings((Array){features, NULL}, error) : NULL,
                 request, error);
}

static NmcValue *read_file(const NmcModuleRequest *request, GError **error)
{
    g_auto(Handle) access = H5Pcreate(H5P_FILE_ACCESS);
    /* Network file systems often have no locks, and a notebook may hold the file open. */
    H5Pset_file_locking(access, FALSE, TRUE);
    if (request->bytes) {
        gsize size;
        gconstpointer image = g_bytes_get_data(request->bytes, &size);
        if (!nmc_memory_check(2 * (double)size, "the file", error))
            return NULL;
        H5Pset_fapl_core(access, size, FALSE);
        H5Pset_file_image(access, (void *)image, size);
    }
    /* An image's name must not be that of a file. */
    g_auto(Handle) file =
        H5Fopen(request->path ? request->path : "/dev/null/image", H5F_ACC_RDONLY, access);
    if (file < 0) {
        array_set_error(H5I_INVALID_HID, error);
        return NULL;
    }
    return (NmcValue *)(exists(file, "obs") ? read_anndata : read_tenx)(file, request, error);
}

int main(int argc, char **argv)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    array_register_filters();
    nmc_isolation_serve(argc, argv, read_file);
}
