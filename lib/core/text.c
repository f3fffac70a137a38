/* Users' text inside messages. */
#include "core/text.h"

#define NAMES_IN_A_LIST 8

/**
 * nmc_text_printable:
 * @text: any bytes
 *
 * Returns: (transfer full): one line of UTF-8, with control characters spelt out so that a
 *   terminal does not act on them
 */
char *nmc_text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *line = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        if (g_unichar_iscntrl(c))
            g_string_append_printf(line, "\\x%02x", c);
        else
            g_string_append_unichar(line, c);
    }
    return g_string_free(line, FALSE);
}

/* Adds the name at @index to a list that shows only its first few. */
void nmc_text_list(GString *list, gsize index, const char *name)
{
    if (index < NAMES_IN_A_LIST)
        g_string_append_printf(list, "%s%s", index > 0 ? ", " : "", name);
}

void nmc_text_list_end(GString *list, gsize count)
{
    if (count > NAMES_IN_A_LIST)
        g_string_append_printf(list, " and %zu more", count - NAMES_IN_A_LIST);
}
