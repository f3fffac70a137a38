#pragma once

#include "command.h"

gboolean runner_run(const Command *command, GError **error);
