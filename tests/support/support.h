/* What the tests share. It uses only what libnmc exports. */
#pragma once

#include <math.h>
#include <string.h>

#include "nmc.h"

/* Runs an operation. Its properties follow as names and values, then NULL. */
gpointer try_operation(GError **error, GType type, gpointer input, gpointer second,
                       ...) G_GNUC_NULL_TERMINATED;
gpointer run_operation(GType type, gpointer input, gpointer second, ...) G_GNUC_NULL_TERMINATED;
/* The value of a choice, or -1 if the property is not one. */
int choice_value(GType type, const char *property, const char *nick);

NmcBytes *bytes_of(const char *text);
NmcTable *parse_table(const char *text);
NmcGraph *parse_graph(const char *text);
char *format_as(gpointer value, const char *format);
void assert_error_names(GError **error, const char *cause);

typedef enum {
    DATA_CONTINUOUS,
    DATA_SPARSE,
    DATA_COUNTS,
    DATA_GAPS,
    DATA_MIXED, /* all of the above, and categories of up to 40 levels */
    N_DATA_KINDS,
} DataKind;

double random_normal(GRand *random);
/* Columns v1, v2 and so on. With a @signal above 0, every third follows the one before it. */
NmcTable *random_table(guint32 seed, gsize n_rows, gsize n_columns, DataKind kind, double signal);
NmcTable *table_of(const double *cells, gsize n_rows, gsize n_columns);

NmcGraph *edges_of(NmcResult *result);
gsize count_edges(NmcResult *result);
const double *edge_column(NmcResult *result, const char *name);
char *edge_name(NmcResult *result, gsize edge);
GVariant *find_fact(gpointer value, const char *key);
double number_fact(gpointer value, const char *key);
char *notes_of(gpointer value);

/* A path in the test's own folder, which is removed at the end. */
char *scratch_path(const char *name);
char *scratch_file(const char *name, const char *contents);
char *scratch_contents(const char *name);
char *contents_of(const char *path);
void start_tests(int *argc, char ***argv);

#define assert_near(a, b, tolerance) g_assert_cmpfloat_with_epsilon(a, b, tolerance)
#define assert_contains(text, part)                                                                \
    G_STMT_START                                                                                   \
    {                                                                                              \
        if (!strstr(text, part))                                                                   \
            g_error("%s: '%s' is not in '%s'", G_STRLOC, part, text);                              \
    }                                                                                              \
    G_STMT_END
