/* A page while its sections are written.
 *
 * A format that these functions take is markup, and its arguments are escaped, so that nothing from
 * the data can become markup. */
#pragma once

#include <math.h>

#include "../draw/figure.h"
#include "nmc.h"

#define NAME_LENGTH 80

typedef struct {
    NmcResult *result;
    NmcTable *data;      /* the analysed table, or NULL */
    const char *formats; /* of the figure files, or NULL */
    Words *words;
    GString *tiles;
    GString *findings;
    GString *contents;
    GString *body;
    GPtrArray *figures;
} Page;

Page *page_new(NmcResult *result, NmcTable *data, const char *formats);
GBytes *page_finish(Page *page, const char *title, const char *subtitle);
void page_free(Page *page);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

void page_tile(Page *page, double value, const char *label);
void page_finding(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
void page_section(Page *page, const char *id, const char *title);
void page_add(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
void page_figure(Page *page, Figure *taken, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* table.c */
void page_table(Page *page, NmcValue *part, gsize max_rows);
const char *page_cell(Page *page, NmcTable *table, const char *column, gsize row);
const char *page_row_name(Page *page, NmcTable *table, gsize row);

/* lookup.c */
NmcTable *page_find_table(const Page *page, const char *name);
NmcGraph *page_find_graph(const Page *page);
GVariant *page_find_step(const Page *page, const char *operation);
double page_fact(const Page *page, const char *key);
const char *page_fact_text(Page *page, const char *key);
const char *page_describe(Page *page, GVariant *value);
gssize table_column_index(NmcTable *table, const char *name);
const char *const *table_levels(NmcTable *table, const char *column);
double table_number(NmcTable *table, const char *column, gsize row);
