/* The readers of each format, and the options that they share. */
#pragma once

#include "data/graph.h"
#include "io/read/source.h"

typedef enum {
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
    char separator; /* 0 to find it from the content */
    char decimal;   /* likewise */
} NmcReadOptions;

#define NMC_NPY_MAGIC "\x93NUMPY"
#define NMC_MAX_VARIABLES 10000000

NmcTable *nmc_read_npy(NmcSource *source, const NmcReadOptions *options, GError **error);
NmcTable *nmc_read_text_table(NmcSource *source, const NmcReadOptions *options, GPtrArray *remarks,
                              GError **error);
NmcGraph *nmc_read_edge_list(NmcSource *source, const NmcReadOptions *options, GError **error);
