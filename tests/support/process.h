/* Runs the launcher and the stock GStreamer tools. */
#pragma once

#include "support/support.h"

typedef struct {
    int status; /* 128 plus the signal's number if one ended it */
    char *out;
    char *err;
} Outcome;

/* "nmc" is the launcher of this build. The process runs in the test's scratch folder. */
GSubprocess *process_start(const char *const *words);
Outcome process_finish(GSubprocess *taken, const char *input);
void process_wait_for_text(GInputStream *stream, const char *part);
void outcome_clear(Outcome *outcome);

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RUN(...) process_finish(process_start(WORDS(__VA_ARGS__)), NULL)

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)
