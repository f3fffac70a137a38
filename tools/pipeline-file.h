#pragma once

#include "command.h"

char *pipeline_file_read_summary(const char *path);
Command *pipeline_file_load(const char *path, const char *usage, GError **error);
