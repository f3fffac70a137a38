#include "io/read/cell.h"

#include <math.h>

#include "io/number.h"
#include "io/read/records.h"

#define MAX_GROUPED_LENGTH 48

static const char *const missing_words[] = {
    "",     "NA",   "na",   "N/A",   "n/a",   "NaN",    "nan",    "NAN",     "-nan",    "NULL",
    "null", "<NA>", "#N/A", "#NUM!", "#REF!", "#NAME?", "#NULL!", "#DIV/0!", "#VALUE!", NULL,
};
static const char *const fillers[] = {"-", "--", ".", "?", "–", "—", NULL};

struct NmcCellReader {
    char decimal; /* 0 until a number has shown it */
    GStrv missing;
    GHashTable *indices; /* of labels, from 1 */
    GArray *labels;
    GArray *waiting; /* the indices of labels that are numbers under either mark */
};

static void label_clear(gpointer label)
{
    g_free(((NmcLabel *)label)->text);
}

/* @decimal is 0 to let the numbers show it. @missing lists more words for a missing cell. */
NmcCellReader *nmc_cell_reader_new(char decimal, const char *missing)
{
    NmcCellReader *reader = g_new0(NmcCellReader, 1);
    reader->decimal = decimal;
    reader->missing = missing ? g_strsplit(missing, ",", -1) : NULL;
    reader->indices = g_hash_table_new(g_str_hash, g_str_equal);
    reader->labels = g_array_new(FALSE, FALSE, sizeof(NmcLabel));
    g_array_set_clear_func(reader->labels, label_clear);
    reader->waiting = g_array_new(FALSE, FALSE, sizeof(guint));
    return reader;
}

void nmc_cell_reader_free(NmcCellReader *reader)
{
    g_strfreev(reader->missing);
    g_hash_table_unref(reader->indices);
    g_array_unref(reader->labels);
    g_array_unref(reader->waiting);
    g_free(reader);
}

static char other_mark(char decimal)
{
    return decimal == '.' ? ',' : '.';
}

/* Takes the other mark, or a space, between groups of three digits, a closing percent sign, and
 * the typographer's minus sign and spaces. */
static gboolean parse_adorned(const char *text, char decimal, double *value)
{
    static const char *const digits = "0123456789";
    char plain[MAX_GROUPED_LENGTH];
    if (g_strlcpy(plain, text, sizeof plain) >= sizeof plain)
        return FALSE;
    if (!g_str_is_ascii(text)) {
        g_autoptr(GString) narrow = g_string_new(text);
        g_string_replace(narrow, "\u2212", "-", 0);
        g_string_replace(narrow, "\u00a0", " ", 0);
        g_string_replace(narrow, "\u202f", " ", 0);
        g_strlcpy(plain, narrow->str, sizeof plain);
    }
    char *at = plain + (*plain == '-' || *plain == '+');
    const gsize lead = *at == '0' ? 0 : strspn(at, digits);
    for (at += lead; lead >= 1 && lead <= 3 && (*at == other_mark(decimal) || *at == ' ') &&
                     strspn(at + 1, digits) == 3;
         at += 3)
        memmove(at, at + 1, strlen(at));
    if (g_str_has_suffix(plain, "%"))
        plain[strlen(plain) - 1] = '\0';
    return nmc_number_parse(g_strchomp(plain), decimal, value);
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

static guint intern(NmcCellReader *reader, const char *text, NmcLabelKind kind)
{
    const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(reader->indices, text));
    if (known > 0)
        return known - 1;
    const guint index = reader->labels->len;
    const NmcLabel label = {g_strdup(text), kind, NAN};
    g_array_append_val(reader->labels, label);
    g_hash_table_insert(reader->indices, label.text, GUINT_TO_POINTER(index + 1));
    if (kind == NMC_LABEL_AMBIGUOUS)
        g_array_append_val(reader->waiting, index);
    return index;
}

static double read_slowly(NmcCellReader *reader, const char *text)
{
    if (g_strv_contains(missing_words, text))
        return NAN;
    double with_point;
    double with_comma;
    const gboolean point = parse(text, '.', &with_point);
    const gboolean comma = parse(text, ',', &with_comma);
    if (!point && !comma)
        return box(intern(reader, text,
                          g_strv_contains(fillers, text) ? NMC_LABEL_FILLER : NMC_LABEL_WORD));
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
 * point, and 1,234 stays ambiguous. */
const NmcLabel *nmc_cell_reader_finish(NmcCellReader *reader, gsize *n_labels)
{
    NmcLabel *labels = (NmcLabel *)reader->labels->data;
    for (guint i = 0; i < reader->waiting->len; i++) {
        NmcLabel *label = &labels[g_array_index(reader->waiting, guint, i)];
        if (reader->decimal || !strchr(label->text, ',')) {
            parse(label->text, reader->decimal ? reader->decimal : '.', &label->number);
            label->kind = NMC_LABEL_NUMBER;
        }
    }
    *n_labels = reader->labels->len;
    return labels;
}
