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

/* A positive number as 17 figures, of which the first is not 0 and stands for 10^@exponent. */
typedef struct {
    guint64 figures;
    int exponent;
} Decimal;

#define FIGURES 17
#define FIGURES_END G_GUINT64_CONSTANT(100000000000000000)
#define FRACTION_BITS (DBL_MANT_DIG - 1)

static inline guint64 bits_of(double value)
{
    guint64 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The power of ten of the positive @value's first figure, or one less. */
static inline int guess_exponent(double value)
{
    const int binary = value >= DBL_MIN ? (int)(bits_of(value) >> FRACTION_BITS) - (DBL_MAX_EXP - 1)
                                        : ilogb(value);
    return binary * 78913 >> 18; /* log10(2) is 78913 / 2^18 */
}

static Decimal round_to_digits(double value, int digits)
{
    int exponent = guess_exponent(value);
    double scaled = times_power(value, digits - 1 - exponent) + 0.5;
    while (scaled >= powers[digits])
        scaled = times_power(value, digits - 1 - ++exponent) + 0.5;
    return (Decimal){(guint64)(gint64)scaled * (guint64)(gint64)powers[FIGURES - digits], exponent};
}

/* The fewest figures, from 15 to 17, that read back as @value, for the sizes that measurements
 * have. There value × 10^k is the integer mantissa × 5^k over a power of two, and the neighbouring
 * doubles are 5^k away from that integer. */
static gboolean round_exactly(double value, Decimal *decimal)
{
#ifdef __SIZEOF_INT128__
    if (value < 1e-6 || value >= 1e15)
        return FALSE;
    int exponent = guess_exponent(value);
    exponent += times_power(value, -exponent) >= 10;
    const int k = FIGURES - 1 - exponent;
    if (k > MAX_POWER)
        return FALSE;
    const guint64 one = G_GUINT64_CONSTANT(1) << FRACTION_BITS;
    const guint64 fraction = bits_of(value) & (one - 1);
    const guint64 five_power = (guint64)(gint64)(powers[k] / (double)(1 << k));
    const int shift = DBL_MAX_EXP - 1 + FRACTION_BITS - (int)(bits_of(value) >> FRACTION_BITS) - k;
    const __int128 exact = (__int128)(one | fraction) * five_power;
    const guint64 whole = (guint64)(exact >> shift);
    const guint64 rounded[] = {(whole + 50) / 100 * 100, (whole + 5) / 10 * 10,
                               whole + (guint64)(exact >> (shift - 1) & 1)};
    /* Below a power of two the doubles are twice as close. */
    const gint64 reach = (gint64)(five_power >> (fraction ? 1 : 2));
    gsize i = 0;
    while (i < 2 && llabs((gint64)(((__int128)rounded[i] << shift) - exact)) > reach)
        i++;
    *decimal = (Decimal){rounded[i], exponent};
    return whole >= FIGURES_END / 10 && rounded[i] < FIGURES_END;
#else
    return FALSE;
#endif
}

/* The figures of a number below 10^8, one to a byte from the lowest, split all at once. */
static inline guint64 spread_figures(guint64 number)
{
    const guint64 fours = number / 10000 | number % 10000 << 32;
    const guint64 high_twos = (fours * 10486 >> 20) & G_GUINT64_CONSTANT(0x0000007f0000007f);
    const guint64 twos = high_twos | (fours - 100 * high_twos) << 16;
    const guint64 tens = (twos * 103 >> 10) & G_GUINT64_CONSTANT(0x000f000f000f000f);
    return tens | (twos - 10 * tens) << 8;
}

/* Returns how many of the figures are left without the closing zeros. */
static inline int spell_figures(char *text, guint64 figures)
{
    const guint64 head = figures / 100000000;
    const guint64 middle = spread_figures(head % 100000000);
    const guint64 tail = spread_figures(figures % 100000000);
    const guint64 zeros = G_GUINT64_CONSTANT(0x3030303030303030);
    const guint64 words[] = {GUINT64_TO_LE(middle | zeros), GUINT64_TO_LE(tail | zeros)};
    text[0] = (char)('0' + head / 100000000);
    memcpy(text + 1, words, sizeof words);
    return tail     ? FIGURES - __builtin_clzll(tail) / 8
           : middle ? 9 - __builtin_clzll(middle) / 8
                    : 1;
}

/* Lays @decimal out as "%.*g" does. Copies have fixed lengths, and may run past the number's end.
 */
static gsize lay_out(char *text, gboolean negative, Decimal decimal, int digits)
{
    char figures[2 * FIGURES] = {0};
    const int used = spell_figures(figures, decimal.figures);
    const int exponent = decimal.exponent;
    const gboolean plain = exponent >= -4 && exponent < digits;
    char *at = text + negative;
    *text = '-';
    if (plain && exponent < 0) {
        memcpy(at, "0.000", sizeof "0.000");
        memcpy(at + 1 - exponent, figures, FIGURES);
        at += 1 - exponent + used;
    } else {
        const int whole = plain ? exponent + 1 : 1;
        memcpy(at, figures, FIGURES - 1);
        memcpy(at + whole + 1, figures + whole, FIGURES - 1);
        at[whole] = '.';
        at += used > whole ? used + 1 : whole;
    }
    if (!plain) {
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
    if (value == 0) {
        memcpy(text, "0", sizeof "0");
        return 1;
    }
    if (digits != NMC_DIGITS_EXACT)
        return lay_out(text, value < 0, round_to_digits(fabs(value), digits), digits);
    Decimal decimal;
    if (round_exactly(fabs(value), &decimal))
        return lay_out(text, value < 0, decimal, DBL_DIG);
    const gsize length = lay_out(text, value < 0, round_to_digits(fabs(value), DBL_DIG), DBL_DIG);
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
