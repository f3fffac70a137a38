/* Runs under mpirun. Every rank plays the same pipeline, and its operations share what work they
 * can. Only rank 0 speaks and writes. Without mpirun these functions do nothing. */
#pragma once

#include "command.h"

void ranks_start(GStrv words);
void ranks_prepare(Command *command);
void ranks_await_first(const GError *error);
void ranks_finish(gboolean succeeded);
