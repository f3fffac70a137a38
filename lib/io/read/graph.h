/* The forms that a graph comes in. graph.c tells them apart. */
#pragma once

#include "io/read/cell.h"
#include "io/read/readers.h"
#include "io/read/records.h"

/* Edges as they are read. */
typedef struct {
    GArray *ends;    /* of NmcEdge */
    GArray *weights; /* numbers, or cells from @reader */
    NmcCellReader *reader;
} NmcEdgePile;

NmcEdgePile nmc_edge_pile_new(char decimal);
gboolean nmc_edge_pile_add(NmcEdgePile *pile, NmcEdge ends, double weight, GError **error);
gboolean nmc_edge_pile_read_weight(NmcEdgePile *pile, const NmcRecord *record, gsize field,
                                   double *weight, GError **error);
NmcGraph *nmc_edge_pile_finish(NmcEdgePile *pile, GStrv names, gboolean weighted, GError **error);
void nmc_edge_pile_clear(NmcEdgePile *pile);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcEdgePile, nmc_edge_pile_clear)

gboolean nmc_edge_list_has_headings(const NmcRecord *record);
NmcGraph *nmc_read_edge_list(NmcSource *source, const NmcLayout *layout,
                             const NmcReadOptions *options, GPtrArray *remarks, GError **error);
NmcGraph *nmc_read_gset(NmcSource *source, const NmcLayout *layout, const NmcReadOptions *options,
                        GError **error);
gboolean nmc_table_is_weight_matrix(NmcTable *table, gboolean plainly);
NmcGraph *nmc_weight_matrix_to_graph(NmcTable *table, gboolean named, GPtrArray *remarks,
                                     GError **error);
