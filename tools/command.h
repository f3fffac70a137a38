/* A pipeline, and the command line that sets its elements' properties. */
#pragma once

#include <gst/gst.h>

#include "api/recipe.h"

typedef struct {
    char *usage;
    NmcRecipe *recipe;
    GstElement *pipeline;
    gboolean quiet;
    gboolean wants_help;
} Command;

Command *command_new(const char *usage, NmcRecipe *taken, GError **error);
Command *command_load(const char *usage, const char *path, GError **error);
gboolean command_parse(Command *command, GStrv words, GError **error);
void command_print_help(const Command *command);
GPtrArray *command_list_elements(const Command *command);
void command_free(Command *command);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, command_free)
