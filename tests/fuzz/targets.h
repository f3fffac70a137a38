/* One function for each family of parsers. It aborts if the parser misbehaves on the bytes. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name; /* also that of its folder in corpus/ */
    void (*run)(GBytes *input);
} FuzzTarget;

/* Ends with a NULL name. */
extern const FuzzTarget fuzz_targets[];

/* Only in a build that reads workbooks. */
void fuzz_workbook(GBytes *input) __attribute__((weak));
void fuzz_text(GBytes *input);
