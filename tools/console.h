/* The launcher's text: messages and progress on standard error, and help on standard output. */
#pragma once

#include <glib-object.h>

void console_message(const char *prefix, const char *text);
void console_progress(const char *stage, double fraction);
void console_clear_progress(void);

void console_entry(const char *term, const char *text);
