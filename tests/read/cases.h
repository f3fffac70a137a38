/* Tables of inputs, and what reading each must give. */
#pragma once

#include "support/support.h"

typedef struct {
    const char *name;
    const char *text;
    const char *expected; /* the value as CSV, or part of the error after a '!' */
    const char *property;
    const char *setting;
} Case;

static inline gpointer parse_with(NmcBytes *bytes, const char *property, const char *setting,
                                  GError **error)
{
    const GType type = nmc_parse_get_type();
    const int choice = property ? choice_value(type, property, setting) : -1;
    return choice < 0 ? try_operation(error, type, bytes, NULL, property, setting, NULL)
                      : try_operation(error, type, bytes, NULL, property, choice, NULL);
}

/* Takes @taken, which is NULL if *@error is set. */
static inline void assert_outcome(gpointer taken, GError **error, const char *expected)
{
    g_autoptr(NmcValue) value = taken;
    if (*expected == '!') {
        assert_error_names(error, expected + 1);
        return;
    }
    g_assert_no_error(*error);
    g_autofree char *text = format_as(value, "csv");
    g_assert_cmpstr(text, ==, expected);
}

/* Takes @bytes. */
static inline void assert_parses(GBytes *bytes, const char *property, const char *setting,
                                 const char *expected)
{
    g_autoptr(NmcBytes) input = nmc_bytes_new(bytes);
    GError *error = NULL;
    gpointer value = parse_with(input, property, setting, &error);
    assert_outcome(value, &error, expected);
}

static inline void assert_annotations(NmcTable *table, const char *expected)
{
    g_autofree char *text = format_as(nmc_table_get_annotations(table), "csv");
    g_assert_cmpstr(text, ==, expected);
}

static inline void test_case(gconstpointer data)
{
    const Case *form = data;
    assert_parses(g_bytes_new_static(form->text, strlen(form->text)), form->property, form->setting,
                  form->expected);
}

static inline void add_cases(const char *group, const Case *cases, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        g_autofree char *path = g_strdup_printf("/%s/%s", group, cases[i].name);
        g_test_add_data_func(path, &cases[i], test_case);
    }
}

static inline GBytes *gzip_of(const char *text, gsize length)
{
    g_autoptr(GZlibCompressor) compressor = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 6);
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GOutputStream) stream =
        g_converter_output_stream_new(memory, G_CONVERTER(compressor));
    g_assert_true(g_output_stream_write_all(stream, text, length, NULL, NULL, NULL));
    g_assert_true(g_output_stream_close(stream, NULL, NULL));
    return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(memory));
}
