/* GMT: a set on each line, as its name, a description and its members, with tabs between.
 * A plain list of names is one set. */
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/read/names.h"
#include "io/read/readers.h"
#include "io/read/records.h"

#define HEAD_LINES 20
#define HEAD_BYTES (1 << 24)
#define BYTES_FOR_A_MEMBER 48
#define CHECK_EVERY (1 << 16)

typedef struct {
    GPtrArray *names;
    GPtrArray *members;
    gsize n_unchecked;  /* members since the last look at the memory */
    GPtrArray *bare;    /* the names on lines without members */
    gboolean described; /* one of those has a second field */
} Reading;

static gboolean on_record(const NmcRecord *record, gpointer data, GError **error)
{
    Reading *reading = data;
    if (nmc_record_is_comment(record))
        return TRUE;
    if (!*record->text)
        return nmc_fail(error, NMC_ERROR_DATA, "the set on line %zu has no name", record->line);
    reading->n_unchecked += record->n_used;
    if (reading->n_unchecked >= CHECK_EVERY) {
        const gsize count = reading->n_unchecked + reading->names->len + reading->bare->len;
        if (!nmc_memory_check(2 * (double)count * BYTES_FOR_A_MEMBER, "the sets", error))
            return FALSE;
        reading->n_unchecked = 0;
    }
    if (record->n_used <= 2) {
        g_ptr_array_add(reading->bare, nmc_record_to_name(record->text));
        reading->described = reading->described || record->n_used == 2;
        return TRUE;
    }
    GStrv members = g_new0(char *, record->n_used);
    for (gsize f = 2, count = 0; f < record->n_used; f++)
        if (*nmc_record_field(record, f))
            members[count++] = nmc_record_to_name(nmc_record_field(record, f));
    g_ptr_array_add(reading->names, nmc_record_to_name(record->text));
    g_ptr_array_add(reading->members, members);
    return TRUE;
}

/* A spreadsheet may have saved the file with another separator. Names have spaces in them. */
static char find_separator(const char *head, gsize length)
{
    gsize balance[2] = {0, 0};
    for (gsize i = 0; i < length; i++) {
        if (head[i] == '\t')
            return '\t';
        balance[0] += head[i] == ';';
        balance[1] += head[i] == ',';
    }
    return balance[0] > balance[1] ? ';' : ',';
}

NmcSets *nmc_read_gmt(NmcSource *source, GPtrArray *remarks, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GPtrArray) bare = g_ptr_array_new_with_free_func(g_free);
    Reading reading = {.names = names, .members = members, .bare = bare};
    gsize length;
    const char *head = nmc_source_peek_lines(source, HEAD_LINES, HEAD_BYTES, &length, error);
    const char separator = head ? find_separator(head, length) : 0;
    if (!head || !nmc_records_read(source, separator, 1, on_record, &reading, error))
        return NULL;
    if (names->len == 0 && bare->len > 0 && !reading.described) {
        g_ptr_array_add(names, g_strdup("list"));
        g_ptr_array_add(members, nmc_names_steal(&bare));
    } else if (names->len == 0 || (separator != '\t' && names->len == 1)) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "there are no sets: a GMT file has a name, a description and the members on "
                      "each line, with tabs between, and a list has one name on each line");
        return NULL;
    } else if (bare->len > 0) {
        g_autoptr(GString) list = g_string_new(NULL);
        for (guint i = 0; i < bare->len; i++)
            nmc_text_list(list, i, bare->pdata[i]);
        nmc_text_list_end(list, bare->len);
        nmc_remark(remarks, "left out lines without members: %s", list->str);
    }
    g_auto(GStrv) unique = nmc_names_steal(&names);
    nmc_names_make_unique(unique, remarks);
    NmcSets *sets = nmc_sets_new();
    for (guint k = 0; k < members->len; k++) {
        nmc_sets_add(sets, unique[k], members->pdata[k]);
        g_clear_pointer((GStrv *)&members->pdata[k], g_strfreev);
    }
    return sets;
}
