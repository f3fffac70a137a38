#include "package.h"

#include <string.h>

#include "core/error.h"
#include "core/memory.h"

#define CHUNK_SIZE (1 << 16)
#define MAX_TEXT_BYTES (1 << 20)
/* As for gzip. A sheet shrinks about ten times. */
#define MAX_EXPANSION 500
#define UNQUESTIONED_BYTES ((guint64)32 << 20)

typedef struct {
    Handlers handlers;
    gpointer data;
    GString *text;
    GError *error;
} Reading;

typedef struct {
    GHashTable *targets;
    char *folder;
} Links;

gboolean package_open(Package *package, const NmcModuleRequest *request, GError **error)
{
    zip_error_t failure;
    zip_error_init(&failure);
    zip_source_t *source =
        request->path ? zip_source_file_create(request->path, 0, -1, &failure)
                      : zip_source_buffer_create(g_bytes_get_data(request->bytes, NULL),
                                                 g_bytes_get_size(request->bytes), 0, &failure);
    *package =
        (Package){source ? zip_open_from_source(source, ZIP_RDONLY, &failure) : NULL, request->job};
    if (!package->zip) {
        zip_source_free(source);
        nmc_error_set(error, NMC_ERROR_DATA, "the Excel workbook is cut short or damaged: %s",
                      zip_error_strerror(&failure));
    }
    zip_error_fini(&failure);
    return package->zip != NULL;
}

void package_clear(Package *package)
{
    g_clear_pointer(&package->zip, zip_discard);
}

static const char *without_prefix(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

/* Its value, or NULL. */
const char *package_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (g_str_equal(without_prefix(*attributes), name))
            return attributes[1];
    return NULL;
}

/* Whether @text can take @more bytes, for which it would double. */
gboolean package_make_room(const GString *text, gsize more, GError **error)
{
    return text->len + more < text->allocated_len ||
           nmc_memory_check(3 * (double)(text->len + more), "the workbook", error);
}

static void on_start(void *data, const char *name, const char **attributes)
{
    Reading *reading = data;
    g_string_truncate(reading->text, 0);
    if (!reading->error && reading->handlers.start)
        reading->handlers.start(without_prefix(name), attributes, reading->data, &reading->error);
}

static void on_end(void *data, const char *name)
{
    Reading *reading = data;
    if (!reading->error && reading->handlers.end)
        reading->handlers.end(without_prefix(name), reading->text, reading->data, &reading->error);
}

static void on_text(void *data, const char *text, int length)
{
    Reading *reading = data;
    if (reading->text->len < MAX_TEXT_BYTES)
        g_string_append_len(reading->text, text, length);
    else if (!reading->error)
        nmc_error_set(&reading->error, NMC_ERROR_LIMIT, "a cell has more than 1 MB of text");
}

static void parse(const Package *package, zip_file_t *file, const zip_stat_t *status,
                  Reading *reading)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, reading);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    g_autofree char *chunk = g_malloc(CHUNK_SIZE);
    guint64 total = 0;
    for (zip_int64_t length = 1; length > 0 && !reading->error;) {
        length = zip_fread(file, chunk, CHUNK_SIZE);
        total += MAX(length, 0);
        nmc_job_progress(package->job, "reading",
                         (double)total / (double)(MAX(status->size, total) + 1));
        const char *fault = length < 0 ? zip_file_strerror(file)
                            : XML_Parse(parser, chunk, (int)length, length == 0) != XML_STATUS_OK
                                ? XML_ErrorString(XML_GetErrorCode(parser))
                                : NULL;
        if (reading->error || !nmc_job_check(package->job, &reading->error))
            break;
        if (fault)
            nmc_error_set(&reading->error, NMC_ERROR_DATA, "the workbook's part %s is damaged: %s",
                          status->name, fault);
        else if (total > UNQUESTIONED_BYTES && total / MAX_EXPANSION > status->comp_size)
            nmc_error_set(&reading->error, NMC_ERROR_LIMIT,
                          "the workbook expands more than %d times, which a table does not",
                          MAX_EXPANSION);
    }
    XML_ParserFree(parser);
}

gboolean package_read(const Package *package, const char *path, Handlers handlers, gpointer data,
                      GError **error)
{
    zip_stat_t status;
    zip_file_t *file = zip_stat(package->zip, path, ZIP_FL_NOCASE, &status) == 0
                           ? zip_fopen_index(package->zip, status.index, 0)
                           : NULL;
    if (!file)
        return nmc_fail(error, NMC_ERROR_DATA, "the workbook's part %s cannot be read: %s", path,
                        zip_strerror(package->zip));
    g_autoptr(GString) text = g_string_new(NULL);
    Reading reading = {handlers, data, text, NULL};
    parse(package, file, &status, &reading);
    zip_fclose(file);
    if (reading.error)
        g_propagate_error(error, reading.error);
    return !reading.error;
}

static void on_link(const char *name, const char **attributes, gpointer data, GError **error)
{
    const Links *links = data;
    const char *id = package_attribute(attributes, "Id");
    const char *type = package_attribute(attributes, "Type");
    const char *target = package_attribute(attributes, "Target");
    if (!g_str_equal(name, "Relationship") || !id || !type || !target)
        return;
    if (g_hash_table_size(links->targets) > PACKAGE_MAX_ITEMS) {
        nmc_error_set(error, NMC_ERROR_LIMIT, "the workbook has too many parts");
        return;
    }
    g_autofree char *path = g_canonicalize_filename(target, links->folder);
    const char *kind = strrchr(type, '/');
    g_hash_table_insert(links->targets, g_strdup(id), g_strdup(path + 1));
    g_hash_table_insert(links->targets, g_strdup(kind ? kind : type), g_strdup(path + 1));
}

/* The parts that the one at @path links to, by id and by the end of their type, such as "/styles".
 * The package itself has the path "". */
GHashTable *package_read_links(const Package *package, const char *path, GError **error)
{
    const char *slash = strrchr(path, '/');
    const int n_folder = slash ? (int)(slash - path) + 1 : 0;
    g_autofree char *folder = g_strdup_printf("/%.*s", n_folder, path);
    g_autofree char *part = g_strdup_printf("%s_rels/%s.rels", folder + 1, path + n_folder);
    g_autoptr(GHashTable) targets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Links links = {targets, folder};
    return package_read(package, part, (Handlers){on_link, NULL}, &links, error)
               ? g_steal_pointer(&targets)
               : NULL;
}
