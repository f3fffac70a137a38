#include "page.h"

#include "config.h"

Page *page_new(NmcResult *result, NmcTable *data, const char *formats)
{
    const Page page = {
        .result = result,
        .data = data,
        .formats = formats,
        .words = g_string_chunk_new(1 << 14),
        .tiles = g_string_new(NULL),
        .findings = g_string_new(NULL),
        .contents = g_string_new(NULL),
        .body = g_string_new(NULL),
        .figures = g_ptr_array_new_with_free_func((GDestroyNotify)figure_free),
    };
    return g_memdup2(&page, sizeof page);
}

void page_free(Page *page)
{
    g_ptr_array_unref(page->figures);
    g_string_chunk_free(page->words);
    g_string_free(page->tiles, TRUE);
    g_string_free(page->findings, TRUE);
    g_string_free(page->contents, TRUE);
    g_string_free(page->body, TRUE);
    g_free(page);
}

G_GNUC_PRINTF(2, 0) static void add_list(GString *html, const char *format, va_list arguments)
{
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    g_string_append(html, markup);
}

#define ADD_ARGUMENTS(html, format)                                                                \
    G_STMT_START                                                                                   \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        add_list(html, format, arguments);                                                         \
        va_end(arguments);                                                                         \
    }                                                                                              \
    G_STMT_END

G_GNUC_PRINTF(2, 3) static void add(GString *html, const char *format, ...)
{
    ADD_ARGUMENTS(html, format);
}

/* A large figure at the top of the page, unless @value is NaN. */
void page_tile(Page *page, double value, const char *label)
{
    if (!isnan(value))
        add(page->tiles, "<div><b>%s</b>%s</div>\n", words_number(page->words, value), label);
}

/* A sentence or two of the findings, with which the page opens. */
void page_finding(Page *page, const char *format, ...)
{
    g_string_append(page->findings, "<li>");
    ADD_ARGUMENTS(page->findings, format);
    g_string_append(page->findings, "</li>\n");
}

void page_section(Page *page, const char *id, const char *title)
{
    g_string_append(page->body, page->body->len > 0 ? "</section>\n" : "");
    add(page->contents, "<a href=\"#%s\">%s</a>\n", id, title);
    add(page->body, "<section id=\"%s\">\n<h2>%s</h2>\n", id, title);
}

void page_add(Page *page, const char *format, ...)
{
    ADD_ARGUMENTS(page->body, format);
}

/* Shows a figure with its caption, and keeps it for the figure files. */
void page_figure(Page *page, Figure *taken, const char *format, ...)
{
    g_ptr_array_add(page->figures, taken);
    page_add(page, "<figure id=\"figure-%s\">\n", taken->name);
    figure_write_svg(taken, page->body);
    g_string_append(page->body, "<figcaption>");
    ADD_ARGUMENTS(page->body, format);
    g_string_append(page->body, "</figcaption>\n</figure>\n");
}

static const char *find_asset(Words *words, const char *name)
{
    g_autoptr(GBytes) asset =
        g_resources_lookup_data(words_printf(words, "/nmc/report/%s", name), 0, NULL);
    return g_string_chunk_insert(words, g_bytes_get_data(asset, NULL));
}

/* The policy lets the page run its own script and no other, and load nothing. */
static void add_policy(GString *html, const char *script)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &length);
    g_autofree char *hash = g_base64_encode(digest, length);
    add(html,
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n",
        hash);
}

/* The whole file. At least one section has been started. */
GBytes *page_finish(Page *page, const char *title, const char *subtitle)
{
    const char *script = find_asset(page->words, "page.js");
    GString *html = g_string_sized_new(page->body->len + (1 << 15));
    g_string_append(html, "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                          "<meta name=\"viewport\" content=\"width=device-width\">\n");
    add_policy(html, script);
    add(html, "<title>%s%s%s</title>\n", title, *subtitle ? ": " : "", subtitle);
    g_string_append_printf(html, "<style>\n%s</style>\n</head>\n<body>\n",
                           find_asset(page->words, "page.css"));
    add(html, "<header>\n<h1>%s <span>%s</span></h1>\n", title, subtitle);
    g_string_append_printf(html,
                           "<div class=\"tiles\">\n%s</div>\n<ul id=\"findings\">\n%s</ul>\n"
                           "</header>\n<nav>\n%s</nav>\n<main>\n",
                           page->tiles->str, page->findings->str, page->contents->str);
    g_string_append_len(html, page->body->str, (gssize)page->body->len);
    g_string_append_printf(html,
                           "</section>\n</main>\n<footer>Made by nmc " NMC_VERSION "</footer>\n"
                           "<script>%s</script>\n</body>\n</html>\n",
                           script);
    return g_string_free_to_bytes(html);
}
