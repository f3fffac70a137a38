/* The XML parts of a zip archive in the Office Open XML format (ECMA-376). */
#pragma once

#include <expat.h>
#include <zip.h>

#include "io/read/module.h"

#define PACKAGE_MAX_ITEMS 100000 /* parts, sheets or styles */

typedef struct {
    zip_t *zip;
    NmcJob *job;
} Package;

/* Elements and attributes are known by their names without a prefix. Either function may set
 * @error, which ends the reading. @text is what has come since an element last started. */
typedef struct {
    void (*start)(const char *name, const char **attributes, gpointer data, GError **error);
    void (*end)(const char *name, GString *text, gpointer data, GError **error);
} Handlers;

gboolean package_open(Package *package, const NmcModuleRequest *request, GError **error);
gboolean package_read(const Package *package, const char *path, Handlers handlers, gpointer data,
                      GError **error);
GHashTable *package_read_links(const Package *package, const char *path, GError **error);
const char *package_attribute(const char **attributes, const char *name);
gboolean package_make_room(const GString *text, gsize more, GError **error);
void package_clear(Package *package);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Package, package_clear)
