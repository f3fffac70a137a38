/* Numbers and strings out of HDF5 datasets and attributes, of whatever type they are stored in. */
#pragma once

#include <glib.h>
#include <hdf5.h>

/* Any identifier. It is negative if what it names could not be opened. */
typedef hid_t Handle;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Handle, H5Idec_ref, H5I_INVALID_HID)

/* A dataset or an attribute, or one member of its records. */
typedef struct {
    Handle object;
    const char *member;
} Array;

void array_register_filters(void);
Handle array_open(Handle parent, const char *path);
Handle array_open_attribute(Handle parent, const char *name);
int array_get_shape(Handle object, hsize_t shape[2]);
hsize_t array_get_length(Handle object);
hsize_t array_choose_block(Handle dataset, hsize_t n_rows);
H5T_class_t array_get_class(Array array);
gboolean array_read_numbers(Array array, hsize_t first, hsize_t n_rows, double *cells,
                            GError **error);
GStrv array_read_strings(Array array, GError **error);
char *array_read_attribute(Handle parent, const char *name);
void array_set_error(Handle object, GError **error);
