#include "io/read/cell.h"

#include <math.h>

#include "core/memory.h"
#include "io/number.h"
#include "io/read/names.h"
#include "io/read/records.h"

#define MAX_GROUPED_LENGTH 48

/* This many such as 1.234, and nothing against them, settle the point, for they are slow to hold.
 */
#define MOST_WAITING 1000

static const char *const missing_words[] = {
    "",     "NA",  "na",   "N/A",  "n/a",  "N/a",  "n.a.", "N.A.", "NaN",
    "nan",  "NAN", "-nan", "-NaN", "NaT",  "NULL", "null", "Null", "<NA>",
    "#N/A", "#NA", "#NV",  "#N/D", "#N/B", "\\N",  NULL,
};
/* TCGA's words for a missing cell. */
static const char *const bracketed[] = {"[not_available]", "[not_applicable]", "[not_evaluated]",
                                        "[unknown]",       "[discrepancy]",    NULL};
/* As nmc_name_is_one_of() folds them, so "_" is a dash or a full stop. */
static const char *const fillers[] = {
    "_",       "__",           "___",           "?", "–", "—", "none", "missing",
    "unknown", "not_reported", "not_available", NULL};

struct NmcCellReader {
    char decimal; /* 0 until a number has shown it */
    char separator;
    GStrv missing;
    GArray *missing_numbers;
    gboolean saw_comma; /* in a number that waits */
    gsize n_bytes;      /* of the labels */
    gsize checked_bytes;
    GHashTable *indices; /* of labels, from 1 */
    GArray *labels;
    GArray *waiting; /* the indices of labels that are numbers under either mark */
};

static void label_clear(gpointer label)
{
    g_free(((NmcLabel *)label)->text);
}

/* @decimal is 0 to let the numbers show it. @missing lists more words for a missing cell. */
NmcCellReader *nmc_cell_reader_new(char decimal, char separator, const char *missing)
{
    NmcCellReader *reader = g_new0(NmcCellReader, 1);
    reader->decimal = decimal;
    reader->missing = missing ? g_strsplit(missing, ",", -1) : NULL;
    reader->separator = separator;
    reader->missing_numbers = g_array_new(FALSE, FALSE, sizeof(double));
    for (gsize i = 0; missing && reader->missing[i]; i++) {
        double number;
        if (nmc_number_parse(g_strstrip(reader->missing[i]), '.', &number))
            g_array_append_val(reader->missing_numbers, number);
    }
    reader->indices = g_hash_table_new(g_str_hash, g_str_equal);
    reader->labels = g_array_new(FALSE, FALSE, sizeof(NmcLabel));
    g_array_set_clear_func(reader->labels, label_clear);
    reader->waiting = g_array_new(FALSE, FALSE, sizeof(guint));
    return reader;
}

void nmc_cell_reader_free(NmcCellReader *reader)
{
    g_strfreev(reader->missing);
    g_array_unref(reader->missing_numbers);
    g_hash_table_unref(reader->indices);
    g_array_unref(reader->labels);
    g_array_unref(reader->waiting);
    g_free(reader);
}

/* 0 while it is not known. */
char nmc_cell_reader_get_decimal(const NmcCellReader *reader)
{
    return reader->decimal;
}

/* The doubles among the words for a missing cell. nmc_cell_read() may let them through. */
const GArray *nmc_cell_reader_get_missing_numbers(const NmcCellReader *reader)
{
    return reader->missing_numbers;
}

/* NULL if the cell is a number or missing. */
const NmcLabel *nmc_cell_reader_get_label(const NmcCellReader *reader, double cell)
{
    const gssize index = nmc_cell_label(cell);
    return index < 0 ? NULL : &g_array_index(reader->labels, NmcLabel, index);
}

/* Whether there is room for the labels to double. */
gboolean nmc_cell_reader_check(NmcCellReader *reader, GError **error)
{
    if (reader->n_bytes <= reader->checked_bytes + reader->checked_bytes / 4)
        return TRUE;
    reader->checked_bytes = reader->n_bytes;
    return nmc_memory_check(2 * (double)reader->n_bytes, "the table's text", error);
}

/* A spreadsheet's errors, such as #DIV/0!, have this form in every language. */
static gboolean is_error(const char *text)
{
    return *text == '#' && strlen(text) > 3 && strchr("!?", text[strlen(text) - 1]) &&
           !strpbrk(text, " abcdefghijklmnopqrstuvwxyz");
}

gboolean nmc_cell_is_filler(const char *field)
{
    return nmc_name_is_one_of(field, fillers);
}

gboolean nmc_cell_is_missing(const char *field)
{
    return g_strv_contains(missing_words, field) || is_error(field) ||
           (*field == '[' && nmc_name_is_one_of(field, bracketed));
}

static char other_mark(char decimal)
{
    return decimal == '.' ? ',' : '.';
}

/* Without a currency's sign, a closing percent sign, and the typographer's signs and spaces. An
 * accountant's brackets become a minus sign. */
static void undress(char *text)
{
    static const char *const swaps[][2] = {{"\u2212", "-"}, {"\u00a0", " "}, {"\u202f", " "},
                                           {"\u2009", " "}, {"\u2019", "'"}, {"€", "$"},
                                           {"£", "$"},      {"¥", "$"}};
    if (!g_str_is_ascii(text)) {
        g_autoptr(GString) narrow = g_string_new(text);
        for (gsize i = 0; i < G_N_ELEMENTS(swaps); i++)
            g_string_replace(narrow, swaps[i][0], swaps[i][1], 0);
        memcpy(text, narrow->str, narrow->len + 1);
    }
    gsize length = strlen(g_strstrip(text));
    if (length > 2 && text[0] == '(' && text[length - 1] == ')' && strpbrk(text, "$.,")) {
        text[0] = '-';
        text[--length] = '\0';
    }
    char *lead = text + (*text == '-');
    if (*lead == '$')
        g_strchug(memmove(lead, lead + 1, strlen(lead)));
    else if (length > 0 && (text[length - 1] == '%' || text[length - 1] == '$'))
        text[length - 1] = '\0';
    g_strchomp(text);
}

/* Takes the other mark, a space or an apostrophe between groups of three digits. */
static gboolean parse_adorned(const char *text, char decimal, double *value)
{
    static const char *const digits = "0123456789";
    char plain[MAX_GROUPED_LENGTH];
    if (g_ascii_isalpha(*text) || g_strlcpy(plain, text, sizeof plain) >= sizeof plain)
        return FALSE;
    undress(plain);
    char *at = plain + (*plain == '-' || *plain == '+');
    const gsize lead = *at == '0' ? 0 : strspn(at, digits);
    for (at += lead;
         lead >= 1 && lead <= 3 && (*at == other_mark(decimal) || *at == ' ' || *at == '\'') &&
         strspn(at + 1, digits) == 3;
         at += 3)
        memmove(at, at + 1, strlen(at));
    return nmc_number_parse(plain, decimal, value);
}

static gboolean parse(const char *text, char decimal, double *value)
{
    return nmc_number_parse(text, decimal, value) || parse_adorned(text, decimal, value);
}

/* Whether it is one under either decimal mark. */
gboolean nmc_cell_is_number(const char *field, double *value)
{
    return parse(field, '.', value) || parse(field, ',', value);
}

static double box(guint index)
{
    const guint64 bits = NMC_LABEL_TAG | index;
    double cell;
    memcpy(&cell, &bits, sizeof cell);
    return cell;
}

/* Semicolons go with decimal commas, so between them 1.234 may well be over a thousand. */
static gboolean prefers_point(const NmcCellReader *reader)
{
    return !reader->saw_comma && reader->separator != ';';
}

static guint intern(NmcCellReader *reader, const char *text, NmcLabelKind kind)
{
    const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(reader->indices, text));
    if (known > 0)
        return known - 1;
    const guint index = reader->labels->len;
    const NmcLabel label = {g_strdup(text), kind, NAN};
    g_array_append_val(reader->labels, label);
    g_hash_table_insert(reader->indices, label.text, GUINT_TO_POINTER(index + 1));
    reader->n_bytes += strlen(text) + NMC_BYTES_FOR_AN_ID + sizeof label;
    if (kind == NMC_LABEL_AMBIGUOUS) {
        g_array_append_val(reader->waiting, index);
        reader->saw_comma = reader->saw_comma || strchr(text, ',');
        if (reader->waiting->len >= MOST_WAITING && prefers_point(reader))
            reader->decimal = '.';
    }
    return index;
}

static double read_slowly(NmcCellReader *reader, const char *text)
{
    if (nmc_cell_is_missing(text))
        return NAN;
    double with_point;
    double with_comma;
    const gboolean point = parse(text, '.', &with_point);
    const gboolean comma = parse(text, ',', &with_comma);
    if (!point && !comma)
        return box(
            intern(reader, text, nmc_cell_is_filler(text) ? NMC_LABEL_FILLER : NMC_LABEL_WORD));
    if (!reader->decimal && point && comma)
        return with_point == with_comma ? with_point
                                        : box(intern(reader, text, NMC_LABEL_AMBIGUOUS));
    if (!reader->decimal)
        reader->decimal = point ? '.' : ',';
    if (reader->decimal == '.' ? point : comma)
        return reader->decimal == '.' ? with_point : with_comma;
    return box(intern(reader, text, NMC_LABEL_OTHER_MARK));
}

/* The first number that only one decimal mark can read settles the mark for the file. */
double nmc_cell_read(NmcCellReader *reader, const char *field)
{
    double value;
    if (reader->missing && g_strv_contains((const char *const *)reader->missing, field))
        return NAN;
    if (nmc_number_parse(field, reader->decimal ? reader->decimal : '.', &value) &&
        (reader->decimal || !strchr(field, '.')))
        return value;
    if (!*field || g_str_equal(field, "NA"))
        return NAN;
    const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(reader->indices, field));
    if (known > 0)
        return box(known - 1);
    g_autofree char *text = nmc_record_to_name(field);
    return read_slowly(reader, text);
}

/* The labels, once every field has been read. If nothing settled the mark, 1.234 has a decimal
 * point, except between semicolons, and 1,234 stays ambiguous. */
const NmcLabel *nmc_cell_reader_finish(NmcCellReader *reader, gsize *n_labels)
{
    NmcLabel *labels = (NmcLabel *)reader->labels->data;
    for (guint i = 0; i < reader->waiting->len; i++) {
        NmcLabel *label = &labels[g_array_index(reader->waiting, guint, i)];
        if (reader->decimal || prefers_point(reader)) {
            parse(label->text, reader->decimal ? reader->decimal : '.', &label->number);
            label->kind = NMC_LABEL_NUMBER;
        }
    }
    *n_labels = reader->labels->len;
    return labels;
}
