/* Delimited text as a series of records, by way of libcsv. */
#pragma once

#include "io/read/source.h"

typedef struct {
    gsize line;     /* on which it starts */
    gsize n_breaks; /* line ends inside it */
    gsize n_fields;
    gsize n_used;   /* up to the last field that is not empty */
    gsize n_blank;  /* before the first that is not */
    gsize n_filled; /* fields that are not empty */
    const char *text;
    const gsize *starts;
} NmcRecord;

static inline const char *nmc_record_field(const NmcRecord *record, gsize index)
{
    return index < record->n_fields ? record->text + record->starts[index] : "";
}

static inline gboolean nmc_record_is_comment(const NmcRecord *record)
{
    return record->text[0] == '#';
}

typedef gboolean (*NmcRecordFunc)(const NmcRecord *record, gpointer data, GError **error);

/* What the start of a file shows. */
typedef struct {
    char separator;
    gsize n_fields; /* in most records */
    gsize n_used;   /* the most that any of those uses */
    gsize n_blank;  /* columns on the left that none of those uses */
    char line_end;
} NmcLayout;

typedef struct NmcRecordParser NmcRecordParser;

NmcRecordParser *nmc_record_parser_new(char separator, gsize line, NmcRecordFunc func,
                                       gpointer data);
gboolean nmc_record_parser_feed(NmcRecordParser *parser, const char *bytes, gsize length,
                                GError **error);
gsize nmc_record_parser_pass(NmcRecordParser *parser, char line_end);
gboolean nmc_record_parser_finish(NmcRecordParser *parser, GError **error);
void nmc_record_parser_free(NmcRecordParser *parser);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcRecordParser, nmc_record_parser_free)

gboolean nmc_records_read_line(NmcSource *source, char separator, gsize *line, GStrv *fields,
                               GError **error);
gboolean nmc_records_sniff(NmcSource *source, char separator, NmcLayout *layout, GError **error);
gboolean nmc_records_read(NmcSource *source, char separator, gsize line, NmcRecordFunc func,
                          gpointer data, GError **error);
void nmc_records_preview(const char *text, gsize length, gboolean whole, char separator,
                         NmcRecordFunc func, gpointer data);
gboolean nmc_record_count(const NmcRecord *record, gsize index, guint64 *count);
gboolean nmc_record_is_title(const NmcRecord *record, const NmcLayout *layout);
char *nmc_record_to_name(const char *field);
