/* Numbers and names as a reader sees them, the same in every locale. Each function's text lasts as
 * long as the Words that it was given. None of it is markup. */
#pragma once

#include <glib.h>

typedef GStringChunk Words;

const char *words_printf(Words *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *words_fixed(Words *words, double value, int decimals);
const char *words_scientific(Words *words, double value);
const char *words_digits(Words *words, double value, int digits);
const char *words_number(Words *words, double value);
const char *words_count(Words *words, double count, const char *noun);
const char *words_part(Words *words, double part, double count, const char *noun);
const char *words_percent(Words *words, double share);
const char *words_probability(Words *words, const char *symbol, double value);
const char *words_name(Words *words, const char *name, glong max_length);
const char *words_list(Words *words, const char *const *names, gsize n_shown, gsize n_all);

void words_append(GString *text, double value, int decimals);
