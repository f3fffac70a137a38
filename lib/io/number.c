#include "io/number.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define MAX_POWER 22 /* the last power of ten that a double holds exactly */

static const double powers[MAX_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                             1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                             1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static inline gboolean is_digit(char c)
{
    return (guint)(c - '0') < 10;
}

/* One correctly rounded operation gives the nearest double if its operands are exact. A longer
 * mantissa is rounded twice, which is safe unless the first rounding lands on a midpoint. */
static gboolean scale_exactly(guint64 mantissa, long exponent, double *value)
{
    if (labs(exponent) > MAX_POWER)
        return FALSE;
    const double power = powers[labs(exponent)];
    if (mantissa <= G_GUINT64_CONSTANT(1) << DBL_MANT_DIG) {
        *value = exponent < 0 ? (double)mantissa / power : (double)mantissa * power;
        return TRUE;
    }
    const long double wide =
        exponent < 0 ? (long double)mantissa / power : (long double)mantissa * power;
    *value = (double)wide;
    const long double across = wide + (wide - *value);
    return LDBL_MANT_DIG >= 64 && (across == wide || (double)across != across);
}

static gboolean is_infinity(const char *text)
{
    return g_ascii_strcasecmp(text, "inf") == 0 || g_ascii_strcasecmp(text, "infinity") == 0;
}

/* Whether all of @text is a decimal number or an infinity, with @decimal as its decimal mark. */
gboolean nmc_number_parse(const char *text, char decimal, double *value)
{
    const double sign = *text == '-' ? -1 : 1;
    const char *first = text + (*text == '-' || *text == '+');
    const char *at = first;
    guint64 mantissa = 0;
    for (; is_digit(*at); at++)
        mantissa = mantissa * 10 + (guint)(*at - '0');
    gsize n_digits = at - first;
    long exponent = 0;
    if (*at == decimal) {
        const char *fraction = ++at;
        for (; is_digit(*at); at++)
            mantissa = mantissa * 10 + (guint)(*at - '0');
        exponent = fraction - at;
        n_digits += at - fraction;
    }
    if (n_digits == 0) {
        *value = sign * INFINITY;
        return is_infinity(first);
    }
    if ((*at == 'e' || *at == 'E') && is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        char *end;
        const gint64 power = g_ascii_strtoll(at + 1, &end, 10);
        exponent += CLAMP(power, -G_MAXINT, G_MAXINT);
        at = end;
    }
    if (*at)
        return FALSE;

    if (n_digits > 19 || !scale_exactly(mantissa, exponent, value)) {
        g_autofree char *dotted = decimal == '.' ? NULL : g_strdelimit(g_strdup(first), ",", '.');
        *value = g_ascii_strtod(dotted ? dotted : first, NULL);
    }
    *value *= sign;
    return TRUE;
}

static double times_power(double value, int exponent)
{
    for (; exponent > MAX_POWER; exponent -= MAX_POWER)
        value *= powers[MAX_POWER];
    for (; exponent < -MAX_POWER; exponent += MAX_POWER)
        value /= powers[MAX_POWER];
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

/* Writes the positive @value's first @digits digits. Returns the power of ten of the first. */
static int round_to_digits(char *figures, double value, int digits)
{
    int binary;
    frexp(value, &binary);
    int exponent = (int)floor((binary - 1) * 0.30102999566398120);
    double scaled = times_power(value, digits - 1 - exponent) + 0.5;
    while (scaled >= powers[digits])
        scaled = times_power(value, digits - 1 - ++exponent) + 0.5;
    guint64 rest = (guint64)scaled;
    for (int place = digits; place-- > 0; rest /= 10)
        figures[place] = (char)('0' + rest % 10);
    return exponent;
}

static char *write_figures(char *at, const char *figures, int digits, int whole)
{
    int used = digits;
    while (used > whole && figures[used - 1] == '0')
        used--;
    for (int place = 0; place < used; place++) {
        if (place == whole && whole > 0)
            *at++ = '.';
        *at++ = figures[place];
    }
    return at;
}

static gsize format_rounded(char *text, double value, int digits)
{
    char figures[DBL_DIG] = {0};
    char *at = text;
    *at = '-';
    at += value < 0;
    const int exponent = round_to_digits(figures, fabs(value), digits);
    if (exponent >= 0 && exponent < digits) {
        at = write_figures(at, figures, digits, exponent + 1);
    } else if (exponent < 0 && exponent >= -4) {
        memcpy(at, "0.000", sizeof "0.000");
        at = write_figures(at + 1 - exponent, figures, digits, 0);
    } else {
        at = write_figures(at, figures, digits, 1);
        *at++ = 'e';
        *at++ = exponent < 0 ? '-' : '+';
        if (abs(exponent) >= 100)
            *at++ = (char)('0' + abs(exponent) / 100);
        *at++ = (char)('0' + abs(exponent) / 10 % 10);
        *at++ = (char)('0' + abs(exponent) % 10);
    }
    *at = '\0';
    return at - text;
}

/* Writes the finite @value much as "%.*g" would, for up to 15 @digits, and returns the length.
 * @text has room for NMC_NUMBER_SIZE. */
gsize nmc_number_format(char *text, double value, int digits)
{
    if (value == 0)
        return g_strlcpy(text, "0", NMC_NUMBER_SIZE);
    if (digits != NMC_DIGITS_EXACT)
        return format_rounded(text, value, digits);
    const gsize length = format_rounded(text, value, DBL_DIG);
    double again;
    if (nmc_number_parse(text, '.', &again) && again == value)
        return length;
    return strlen(g_ascii_dtostr(text, NMC_NUMBER_SIZE, value));
}

void nmc_number_append(GString *out, double value, int digits)
{
    const gsize start = out->len;
    if (start + NMC_NUMBER_SIZE >= out->allocated_len)
        g_string_set_size(out, start + NMC_NUMBER_SIZE);
    out->len = start + nmc_number_format(out->str + start, value, digits);
}
