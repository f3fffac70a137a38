/* Turns the fields of delimited text into numbers, labels and missing cells. Each becomes one
 * double: a label is a NaN that carries its index, so a table of numbers needs nothing else. */
#pragma once

#include <glib.h>
#include <string.h>

#define NMC_LABEL_TAG G_GUINT64_CONSTANT(0x7ffc000000000000)

typedef struct NmcCellReader NmcCellReader;

typedef enum {
    NMC_LABEL_WORD,
    NMC_LABEL_FILLER,     /* such as "-": missing among numbers, and a label among labels */
    NMC_LABEL_NUMBER,     /* one that had to wait for the decimal mark to be known */
    NMC_LABEL_OTHER_MARK, /* a number, but with the decimal mark that the file does not use */
    NMC_LABEL_AMBIGUOUS,  /* such as 1,234 when nothing shows what the comma is */
} NmcLabelKind;

typedef struct {
    char *text;
    NmcLabelKind kind;
    double number;
} NmcLabel;

NmcCellReader *nmc_cell_reader_new(char decimal, char separator, const char *missing);
char nmc_cell_reader_get_decimal(const NmcCellReader *reader);
const GArray *nmc_cell_reader_get_missing_numbers(const NmcCellReader *reader);
const NmcLabel *nmc_cell_reader_get_label(const NmcCellReader *reader, double cell);
gboolean nmc_cell_reader_check(NmcCellReader *reader, GError **error);
double nmc_cell_read(NmcCellReader *reader, const char *field);
const NmcLabel *nmc_cell_reader_finish(NmcCellReader *reader, gsize *n_labels);
void nmc_cell_reader_free(NmcCellReader *reader);
gboolean nmc_cell_is_number(const char *field, double *value);
gboolean nmc_cell_is_filler(const char *field);
gboolean nmc_cell_is_missing(const char *field);

/* The index of the cell's label, or -1. */
static inline gssize nmc_cell_label(double cell)
{
    guint64 bits;
    memcpy(&bits, &cell, sizeof bits);
    return bits >> 48 == NMC_LABEL_TAG >> 48 ? (gssize)(guint32)bits : -1;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcCellReader, nmc_cell_reader_free)
