#include "words.h"

#include <math.h>
#include <string.h>

#include "core/text.h"

#define MINUS "−"

const char *words_printf(Words *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(words, text);
}

static void print(char *buffer, gsize size, char conversion, int precision, double value)
{
    char format[16];
    g_snprintf(format, sizeof format, "%%.%d%c", precision, conversion);
    g_ascii_formatd(buffer, (int)size, format, value);
}

/* With commas between the thousands. */
const char *words_fixed(Words *words, double value, int decimals)
{
    if (!isfinite(value))
        return isnan(value) ? "NA" : value > 0 ? "∞" : MINUS "∞";
    char plain[G_ASCII_DTOSTR_BUF_SIZE];
    print(plain, sizeof plain, 'f', decimals, fabs(value));
    g_autoptr(GString) text = g_string_new(plain);
    for (gssize at = (gssize)strcspn(plain, ".") - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return words_printf(words, "%s%s", value < 0 && strpbrk(plain, "123456789") ? MINUS : "",
                        text->str);
}

/* With two digits, as 3.2×10⁸. @value is finite, and not from 0.1 to 10 in size. */
const char *words_scientific(Words *words, double value)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    char plain[G_ASCII_DTOSTR_BUF_SIZE];
    print(plain, sizeof plain, 'e', 1, fabs(value));
    const char *exponent = strchr(plain, 'e') + 1;
    g_autoptr(GString) power = g_string_new(*exponent == '-' ? "⁻" : "");
    for (const char *digit = exponent + strspn(exponent, "+-0"); *digit; digit++)
        g_string_append(power, raised[*digit - '0']);
    return words_printf(words, "%s%.3s×10%s", value < 0 ? MINUS : "", plain, power->str);
}

/* To @digits significant digits. A whole number keeps all of its own. */
const char *words_digits(Words *words, double value, int digits)
{
    const double size = fabs(value);
    if (!isfinite(value) || (value == floor(value) && size < 1e13))
        return words_fixed(words, value, 0);
    if (size < 1e-3 || size >= 1e13)
        return words_scientific(words, value);
    return words_fixed(words, value, MAX(0, digits - 1 - (int)floor(log10(size))));
}

const char *words_number(Words *words, double value)
{
    return words_digits(words, value, 3);
}

/* "3 of the 8 edges", or "all 8 edges". */
const char *words_part(Words *words, double part, double count, const char *noun)
{
    const char *all = words_count(words, count, noun);
    if (part < count)
        return words_printf(words, "%s of the %s", words_fixed(words, part, 0), all);
    return count == 2 ? words_printf(words, "both %ss", noun)
                      : words_printf(words, "%s %s", count == 1 ? "the" : "all", all);
}

/* "1 edge", "1,200 edges". */
const char *words_count(Words *words, double count, const char *noun)
{
    return words_printf(words, "%s %s%s", words_fixed(words, count, 0), noun,
                        count == 1 ? "" : "s");
}

const char *words_percent(Words *words, double share)
{
    if (share > 0 && share < 1e-4)
        return "under 0.01%";
    const int decimals = share > 0 && share < 0.01 ? 2 : share > 0 && (share < 0.1 || share > 0.99);
    return words_printf(words, "%s%%", words_fixed(words, 100 * share, share == 1 ? 0 : decimals));
}

/* "p = 0.012", on one line. One that underflowed is not shown as 0. */
const char *words_probability(Words *words, const char *symbol, double value)
{
    return value == 0
               ? words_printf(words,
                              "%s\u00a0<\u00a0"
                              "10⁻³⁰⁰",
                              symbol)
               : words_printf(words, "%s\u00a0=\u00a0%s", symbol, words_digits(words, value, 2));
}

/* One printable line. A long name loses its middle, since such names often differ at the end. */
const char *words_name(Words *words, const char *name, glong max_length)
{
    g_autofree char *line = nmc_text_printable(name);
    if (g_utf8_strlen(line, -1) <= MAX(max_length, 2))
        return g_string_chunk_insert(words, line);
    const glong tail = max_length / 3;
    const char *head_end = g_utf8_offset_to_pointer(line, MAX(1, max_length - tail - 1));
    return words_printf(words, "%.*s…%s", (int)(head_end - line), line,
                        g_utf8_offset_to_pointer(line + strlen(line), -tail));
}

/* "A, B and C", or "A, B and 7 more" for the first @n_shown of @n_all. */
const char *words_list(Words *words, const char *const *names, gsize n_shown, gsize n_all)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (gsize i = 0; i < n_shown; i++) {
        g_string_append(list, i == 0 ? "" : i + 1 == n_all ? " and " : ", ");
        g_string_append(list, words_name(words, names[i], 60));
    }
    if (n_all > n_shown)
        g_string_append_printf(list, " and %s more", words_fixed(words, n_all - n_shown, 0));
    return g_string_chunk_insert(words, list->str);
}

/* A number for a program to read, with up to @decimals decimals, of 4 at most. Most of a page is
 * these, and printf() takes ten times as long. */
void words_append(GString *text, double value, int decimals)
{
    static const double powers[] = {1, 10, 100, 1000, 10000};
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    if (!(fabs(value) < 1e12)) {
        g_string_append(text, g_ascii_formatd(buffer, sizeof buffer, "%.3g", value));
        return;
    }
    char *const end = buffer + sizeof buffer;
    char *start = end;
    gint64 units = llrint(fabs(value) * powers[decimals]);
    for (int i = 0; i < decimals; i++, units /= 10)
        if (units % 10 != 0 || start < end)
            *--start = (char)('0' + units % 10);
    if (start < end)
        *--start = '.';
    do
        *--start = (char)('0' + units % 10);
    while ((units /= 10) > 0);
    if (value < 0)
        *--start = '-';
    g_string_append_len(text, start, end - start);
}
