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

/* One entry of a help page: a term, and its text wrapped beside it. Two spaces or more part
 * them, which tools/reference.py relies on. */
void console_entry(const char *term, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int column = printf("  %-*s", TERM_WIDTH - 3, term);
    for (gsize i = 0; words[i]; i++) {
        if (column + 1 + (int)strlen(words[i]) > HELP_WIDTH ||
            (i == 0 && (int)strlen(term) >= TERM_WIDTH - 3))
            column = printf("\n%*s", TERM_WIDTH - 1, "") - 1;
        column += printf(" %s", words[i]);
    }
    putchar('\n');
}
