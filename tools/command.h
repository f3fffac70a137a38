/* A pipeline, and the arguments and options that set its elements' properties. */
#pragma once

#include <gst/gst.h>

typedef struct {
    GstElement *element;
    GParamSpec *spec;
} Target;

typedef struct {
    char *name;
    char *help;      /* NULL for its property's own */
    GArray *targets; /* of Target */
    char *text;      /* what the user gave */
    gboolean flag;
} Binding;

typedef struct {
    char *usage;
    char *summary;
    GstElement *pipeline;
    GPtrArray *arguments; /* of Binding */
    GPtrArray *options;
    gboolean quiet;
    gboolean wants_help;
} Command;

Command *command_new(const char *usage, const char *description, GError **error);
Binding *command_add_binding(GPtrArray *bindings, const char *name, const char *help);
Binding *command_find_option(const Command *command, const char *name);
gboolean command_parse(Command *command, GStrv words, GError **error);
void command_print_help(const Command *command);
GPtrArray *command_list_elements(const Command *command);
void command_free(Command *command);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, command_free)
