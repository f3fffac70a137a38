/* AnnData in its three layouts, and 10x Genomics' HDF5, through their plugin. */
#include <hdf5.h>
#include <lzf.h>

#include "cases.h"

#define TABLE "sample,x,y,z\na,1,0,2\nb,0,3,0\n"
#define NUMBERS(...) (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef hid_t Handle;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Handle, H5Idec_ref, H5I_INVALID_HID)

/* A @path with an @ in it is that of an attribute. Groups are made as they are needed. */
static void put(Handle file, const char *path, Handle stored, Handle given, const void *data,
                hsize_t n_rows, hsize_t n_columns)
{
    g_auto(GStrv) parts = g_strsplit(path, "@", 2);
    g_auto(Handle) space =
        H5Screate_simple(n_columns ? 2 : 1, (hsize_t[]){n_rows, n_columns}, NULL);
    g_auto(Handle) links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, TRUE);
    g_auto(Handle) object =
        parts[1] ? H5Acreate_by_name(file, parts[0], parts[1], stored, space, 0, 0, 0)
                 : H5Dcreate2(file, path, stored, space, links, 0, 0);
    g_assert_cmpint(parts[1] ? H5Awrite(object, given, data)
                             : H5Dwrite(object, given, H5S_ALL, H5S_ALL, 0, data),
                    ==, 0);
}

static void put_numbers(Handle file, const char *path, const double *numbers, gsize count)
{
    put(file, path, H5T_STD_I32BE, H5T_NATIVE_DOUBLE, numbers, count, 0);
}

static void put_strings(Handle file, const char *path, const char *const *strings)
{
    g_auto(Handle) type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    put(file, path, type, type, strings, g_strv_length((GStrv)strings), 0);
}

static Handle create(void)
{
    g_autofree char *path = scratch_path("table.h5");
    return H5Fcreate(path, H5F_ACC_TRUNC, 0, 0);
}

static Handle create_named(void)
{
    const Handle file = create();
    put_strings(file, "obs/cell", STRINGS("a", "b"));
    put_strings(file, "obs@_index", STRINGS("cell"));
    put_strings(file, "var/_index/values", STRINGS("x", "y", "z"));
    return file;
}

static void put_dense(Handle file, const char *path)
{
    put(file, path, H5T_IEEE_F32LE, H5T_NATIVE_DOUBLE, (const double[]){1, 0, 2, 0, 3, 0}, 2, 3);
}

static void put_sparse(Handle file, const char *format, double last_index)
{
    const gboolean by_rows = g_str_equal(format, "csr_matrix");
    put_numbers(file, "X/data", NUMBERS(1, by_rows ? 2 : 3, by_rows ? 3 : 2));
    put_numbers(file, "X/indices", NUMBERS(0, by_rows ? 2 : 1, last_index));
    put_numbers(file, "X/indptr", (const double[]){0, by_rows ? 2 : 1, by_rows ? 3 : 2, 3},
                by_rows ? 3 : 4);
    put_strings(file, "X@encoding-type", STRINGS(format));
    put_numbers(file, "X@shape", NUMBERS(2, 3));
}

/* Closes @file, and reads it both by its name and as a stream. */
static void assert_reads(Handle file, const char *layer, const char *expected,
                         const char *annotations)
{
    if (file >= 0)
        H5Fclose(file);
    g_autofree char *path = scratch_path("table.h5");
    GError *error = NULL;
    NmcTable *table = try_operation(&error, nmc_read_get_type(), NULL, NULL, "location", path,
                                    "layer", layer, NULL);
    if (table && annotations)
        assert_annotations(table, annotations);
    assert_outcome(table, &error, expected);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, NULL);
    assert_parses(g_mapped_file_get_bytes(mapped), "layer", layer, expected);
}

static void test_columns(void)
{
    const Handle file = create_named();
    put_dense(file, "X");
    put_numbers(file, "obs/batch/codes", NUMBERS(1, -1));
    put_strings(file, "obs/batch/categories", STRINGS("u", "v"));
    put_numbers(file, "obs/older", NUMBERS(0, 1));
    put_numbers(file, "obs/__categories/older", NUMBERS(10, 20));
    put_numbers(file, "obs/age/values", NUMBERS(5, 6));
    put_numbers(file, "obs/age/mask", NUMBERS(1, 0));
    put_strings(file, "obs/donor", STRINGS("größe", ""));
    put_numbers(file, "obs/odd", NUMBERS(1, 2, 3));
    put_strings(file, "obs@column-order", STRINGS("batch", "older", "age", "donor", "odd"));
    assert_reads(file, NULL, TABLE, "batch,older,age,donor,odd\nv,10,NA,größe,NA\nNA,20,6,NA,NA\n");

    g_autofree char *path = scratch_path("table.h5");
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    assert_parses(g_bytes_ref(bytes), "variables-in", "rows", "sample,a,b\nx,1,0\ny,0,3\nz,2,0\n");
    assert_parses(g_bytes_ref(bytes), "missing", "0", "sample,x,y,z\na,1,NA,2\nb,NA,3,NA\n");
    assert_parses(g_bytes_new_from_bytes(bytes, 0, 2000), NULL, NULL, "!cut short or damaged");
}

static void test_sparse(void)
{
    static const struct {
        const char *format;
        double last_index;
        const char *expected;
    } cases[] = {{"csr_matrix", 1, TABLE},
                 {"csc_matrix", 0, TABLE},
                 {"csr_matrix", 3, "!the index 3 is outside"},
                 {"csc_matrix", -1, "!the index -1 is outside"},
                 {"coo_matrix", 0, "!neither dense, CSR nor CSC"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Handle file = create_named();
        put_sparse(file, cases[i].format, cases[i].last_index);
        assert_reads(file, NULL, cases[i].expected, NULL);
    }
}

static void test_layers(void)
{
    const Handle file = create_named();
    put_dense(file, "layers/counts");
    put_dense(file, "raw/X");
    put_strings(file, "raw/var/_index", STRINGS("p", "p", "q"));
    put(file, "layers/narrow", H5T_STD_U8LE, H5T_NATIVE_DOUBLE, (const double[]){1, 2}, 2, 1);
    put_numbers(file, "layers/vast/data", NUMBERS(1));
    put_strings(file, "layers/vast@encoding-type", STRINGS("csr_matrix"));
    put_numbers(file, "layers/vast@shape", NUMBERS(9e7, 9e6));
    assert_reads(file, NULL, "!no matrix 'X'; --layer can name counts, narrow, vast, raw", NULL);
    assert_reads(-1, "counts", TABLE, NULL);
    assert_reads(-1, "raw", "sample,p,p_2,q\na,1,0,2\nb,0,3,0\n", NULL);
    assert_reads(-1, "narrow", "!2 by 1, but it names 2 samples and 3 variables", NULL);
    assert_reads(-1, "vast", "!not enough memory", NULL);
}

/* Before anndata 0.7, with the matrix compressed as h5py does. */
static void test_records(void)
{
    typedef struct {
        char index[1];
        gint8 group;
    } Record;
    const Handle file = create();
    g_auto(Handle) record = H5Tcreate(H5T_COMPOUND, sizeof(Record));
    g_auto(Handle) letter = H5Tcopy(H5T_C_S1);
    H5Tset_strpad(letter, H5T_STR_NULLPAD);
    H5Tinsert(record, "index", offsetof(Record, index), letter);
    H5Tinsert(record, "group", offsetof(Record, group), H5T_NATIVE_INT8);
    put(file, "obs", record, record, (const Record[]){{{'a'}, 1}, {{'b'}, 0}}, 2, 0);
    put(file, "var", record, record, (const Record[]){{{'x'}, 0}, {{'y'}, 0}, {{'z'}, 0}}, 3, 0);
    put_strings(file, "uns/group_categories", STRINGS("u", "v"));

    const double cells[] = {1, 0, 2, 0, 3, 0};
    const hsize_t shape[] = {2, 3};
    char packed[2 * sizeof cells];
    g_auto(Handle) space = H5Screate_simple(2, shape, NULL);
    g_auto(Handle) creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, 2, shape);
    H5Pset_filter(creation, 32000, H5Z_FLAG_OPTIONAL, 3, (const unsigned[]){4, 261, sizeof cells});
    const Handle matrix = H5Dcreate2(file, "X", H5T_NATIVE_DOUBLE, space, 0, creation, 0);
    H5Dwrite_chunk(matrix, 0, 0, (const hsize_t[]){0, 0},
                   lzf_compress(cells, sizeof cells, packed, sizeof packed), packed);
    H5Dclose(matrix);
    assert_reads(file, NULL, TABLE, "group\nv\nu\n");
}

static void test_tenx(void)
{
    Handle file = create();
    put_numbers(file, "matrix/data", NUMBERS(1, 2, 3));
    put_numbers(file, "matrix/indices", NUMBERS(0, 2, 1));
    put_numbers(file, "matrix/indptr", NUMBERS(0, 2, 3));
    put_numbers(file, "matrix/shape", NUMBERS(3, 2));
    put_strings(file, "matrix/barcodes", STRINGS("a", "b"));
    put_strings(file, "matrix/features/name", STRINGS("x", "y", "z"));
    assert_reads(file, NULL, TABLE, NULL);
    file = create();
    put_dense(file, "matrix");
    assert_reads(file, NULL, "!neither AnnData nor", NULL);
}

/* The library crashes on some of these. */
static void test_damage(void)
{
    const Handle file = create_named();
    put_sparse(file, "csr_matrix", 1);
    H5Fclose(file);
    g_autofree char *path = scratch_path("table.h5");
    g_autofree char *whole = NULL;
    gsize size;
    g_assert_true(g_file_get_contents(path, &whole, &size, NULL));
    const char *heap = memmem(whole, size, "GCOL", 4);
    for (gsize at = 27; at < 200; at += 24) {
        char *damaged = g_memdup2(whole, size);
        damaged[heap - whole + at] = 0x7f;
        g_autoptr(NmcBytes) bytes = nmc_bytes_new(g_bytes_new_take(damaged, size));
        g_autoptr(GError) error = NULL;
        g_autoptr(NmcTable) table = parse_with(bytes, NULL, NULL, &error);
        g_assert_true(table || error->domain == NMC_ERROR);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/hdf5/damage", test_damage);
    g_test_add_func("/hdf5/records", test_records);
    g_test_add_func("/hdf5/columns", test_columns);
    g_test_add_func("/hdf5/sparse", test_sparse);
    g_test_add_func("/hdf5/layers", test_layers);
    g_test_add_func("/hdf5/tenx", test_tenx);
    return g_test_run();
}
