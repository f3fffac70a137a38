/* Numbers to and from text, in any locale. GLib does the rare cases; these paths for plain
 * decimals are several times faster, and a table has millions of them. */
#pragma once

#include <glib.h>

#define NMC_NUMBER_SIZE G_ASCII_DTOSTR_BUF_SIZE
#define NMC_DIGITS_RESULT 10
#define NMC_DIGITS_EXACT 0 /* as many as read back to the same double */

gboolean nmc_number_parse(const char *text, char decimal, double *value);
gsize nmc_number_format(char *text, double value, int digits);
void nmc_number_append(GString *out, double value, int digits);
