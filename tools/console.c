#include "console.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "nmc.h"

#define HELP_WIDTH 100
#define TERM_WIDTH 30
#define BAR_WIDTH 30
#define ERASE_LINE "\r\033[K"

static struct {
    const char *stage; /* interned; NULL while no bar is shown */
    gint64 since;
    double first_fraction;
    double last_fraction;
} bar;

void console_clear_progress(void)
{
    if (bar.stage)
        fputs(ERASE_LINE, stderr);
    bar.stage = NULL;
}

void console_message(const char *prefix, const char *text)
{
    g_autofree char *line = nmc_text_printable(text);
    console_clear_progress();
    fprintf(stderr, "nmc: %s%s\n", prefix, line);
}

static void append_time_left(GString *line, double fraction)
{
    const double elapsed = (double)(g_get_monotonic_time() - bar.since) / G_USEC_PER_SEC;
    if (fraction <= bar.first_fraction)
        return;
    const double seconds = elapsed * (1 - fraction) / (fraction - bar.first_fraction) + 0.5;
    const guint left = (guint)CLAMP(seconds, 0, 1e8);
    if (left >= 3600)
        g_string_append_printf(line, "  %u h %02u min left", left / 3600, left / 60 % 60);
    else if (left >= 60)
        g_string_append_printf(line, "  %u min %02u s left", left / 60, left % 60);
    else
        g_string_append_printf(line, "  %u s left", left);
}

/* Draws a bar, if standard error is a terminal. The time left is that of the stage. */
void console_progress(const char *stage, double fraction)
{
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return;
    if (bar.stage != g_intern_string(stage) || fraction < bar.last_fraction) {
        bar.stage = g_intern_string(stage);
        bar.since = g_get_monotonic_time();
        bar.first_fraction = fraction;
    }
    bar.last_fraction = fraction;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%-21s [", stage);
    for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, i + 0.5 < fraction * BAR_WIDTH ? '#' : '.');
    g_string_append_printf(line, "] %3.0f%%", 100 * fraction);
    append_time_left(line, fraction);
    fprintf(stderr, ERASE_LINE "%.*s", size.ws_col > 0 ? size.ws_col - 1 : 79, line->str);
}

/* One entry of a help page: a term, and its text wrapped beside it. */
void console_entry(const char *term, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int column = printf("  %-*s", TERM_WIDTH - 3, term);
    for (gsize i = 0; words[i]; i++) {
        if (column + 1 + (int)strlen(words[i]) > HELP_WIDTH || (i == 0 && column >= TERM_WIDTH))
            column = printf("\n%*s", TERM_WIDTH - 1, "") - 1;
        column += printf(" %s", words[i]);
    }
    putchar('\n');
}

/* What to type for a property: a placeholder, or its choices. */
char *console_describe_value(GParamSpec *spec)
{
    if (!G_IS_PARAM_SPEC_ENUM(spec))
        return g_strdup(G_IS_PARAM_SPEC_STRING(spec)
                            ? (g_str_equal(spec->name, "location") ? "PATH" : "TEXT")
                        : G_IS_PARAM_SPEC_DOUBLE(spec)  ? "X"
                        : G_IS_PARAM_SPEC_BOOLEAN(spec) ? "true|false"
                                                        : "N");
    const GEnumClass *choices = G_PARAM_SPEC_ENUM(spec)->enum_class;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < choices->n_values; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "|" : "", choices->values[i].value_nick);
    return g_string_free(text, FALSE);
}

/* @help, or else the property's own, and the value that @owner has now as its default. */
char *console_describe_property(GParamSpec *spec, GObject *owner, const char *help)
{
    GString *text = g_string_new(help ? help : g_param_spec_get_blurb(spec));
    g_auto(GValue) value = G_VALUE_INIT;
    if (owner && (spec->flags & G_PARAM_READABLE))
        g_object_get_property(owner, spec->name, &value);
    if (G_VALUE_HOLDS_INT(&value))
        g_string_append_printf(text, " (default %d)", g_value_get_int(&value));
    else if (G_VALUE_HOLDS_DOUBLE(&value))
        g_string_append_printf(text, " (default %g)", g_value_get_double(&value));
    else if (G_VALUE_HOLDS_STRING(&value) && g_value_get_string(&value))
        g_string_append_printf(text, " (default %s)", g_value_get_string(&value));
    else if (G_VALUE_HOLDS_ENUM(&value))
        g_string_append_printf(
            text, " (default %s)",
            g_enum_get_value(G_PARAM_SPEC_ENUM(spec)->enum_class, g_value_get_enum(&value))
                ->value_nick);
    return g_string_free(text, FALSE);
}
