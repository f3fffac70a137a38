#include "stream/lines.h"

#include <string.h>

#include "core/error.h"

#define MAX_LINE_BYTES ((gsize)64 << 20)
#define SEPARATORS ",;\t |"

/* A quote opens a field only at its start. Two in a row close it and open it again. */
static gboolean opens_quote(const GString *line)
{
    return line->len == 0 || strchr(SEPARATORS "\"", line->str[line->len - 1]);
}

/* NULL for an empty row or a comment. The first line may be a header that starts with #. */
static GString *end_line(NmcLines *self)
{
    g_autoptr(GString) line = g_steal_pointer(&self->line);
    const gboolean kept = self->has_content && (self->count == 0 || line->str[0] != '#');
    self->has_content = FALSE;
    self->count += kept;
    return kept ? g_string_append_c(g_steal_pointer(&line), '\n') : NULL;
}

/* The next whole line of @piece from @offset on, or NULL when that is used up. An empty piece is
 * the end of the text. */
GString *nmc_lines_next(NmcLines *self, GBytes *piece, gsize *offset, GError **error)
{
    gsize size;
    const char *text = g_bytes_get_data(piece, &size);
    if (size == 0)
        return end_line(self);
    while (*offset < size) {
        const char c = text[(*offset)++];
        if ((c == '\n' || c == '\r') && !self->quoted) {
            GString *line = end_line(self);
            if (line)
                return line;
            continue;
        }
        if (!self->line)
            self->line = g_string_new(NULL);
        if (c == '\0' || self->line->len == MAX_LINE_BYTES) {
            nmc_error_set(error, NMC_ERROR_DATA, "line %zu of the stream %s", self->count + 1,
                          c ? "is longer than 64 MB; is a quote left open?"
                            : "is not plain UTF-8 text; unpack or convert it first");
            return NULL;
        }
        if (c == '"')
            self->quoted = !self->quoted && opens_quote(self->line);
        self->has_content = self->has_content || !strchr(SEPARATORS, c);
        g_string_append_c(self->line, c);
    }
    return NULL;
}
