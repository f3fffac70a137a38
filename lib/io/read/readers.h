/* The readers of each format, and what they share. */
#pragma once

#include "data/graph.h"
#include "data/sets.h"
#include "io/read/source.h"

typedef enum {
    NMC_VARIABLES_IN_AUTO,
    NMC_VARIABLES_IN_COLUMNS,
    NMC_VARIABLES_IN_ROWS,
} NmcVariablesIn;

typedef enum {
    NMC_HEADER_AUTO,
    NMC_HEADER_YES,
    NMC_HEADER_NO,
} NmcHeader;

typedef struct {
    NmcVariablesIn variables_in;
    NmcHeader header;
    const char *id;
    const char *categorical;
    const char *missing;
    const char *encoding;
    const char *sheet;
    const char *layer;
    gboolean lenient;
    char separator; /* 0 to find it from the content */
    char decimal;   /* likewise */
} NmcReadOptions;

#define NMC_NPY_MAGIC "\x93NUMPY"
#define NMC_MAX_SAMPLES 100000000
#define NMC_MAX_VARIABLES 10000000

/* Things that the user should know are added to @remarks. */
NmcTable *nmc_read_npy(NmcSource *source, const NmcReadOptions *options, GError **error);
NmcTable *nmc_read_text_table(NmcSource *source, const NmcReadOptions *options, GPtrArray *remarks,
                              GError **error);
NmcTable *nmc_read_gct(NmcSource *source, const NmcReadOptions *options, GPtrArray *remarks,
                       GError **error);
NmcTable *nmc_read_series_matrix(NmcSource *source, const NmcReadOptions *options,
                                 GPtrArray *remarks, GError **error);
NmcGraph *nmc_read_graph(NmcSource *source, const NmcReadOptions *options, GPtrArray *remarks,
                         GError **error);
NmcSets *nmc_read_gmt(NmcSource *source, GPtrArray *remarks, GError **error);

#define nmc_remark(remarks, ...) g_ptr_array_add(remarks, g_strdup_printf(__VA_ARGS__))
