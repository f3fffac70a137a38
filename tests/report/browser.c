/* Uses a report in headless Chromium, with a mouse and a keyboard. The DevTools protocol runs over
 * two pipes, and the browser can resolve no host. */
#include <gio/gunixinputstream.h>
#include <glib-unix.h>
#include <json-glib/json-glib.h>

#include "support/process.h"

#define NASTY "<img src=x onerror=alert(1)>"
#define ELEMENT(id) "document.getElementById('" id "')"
#define ZOOM ELEMENT("world") ".transform.baseVal.consolidate().matrix.a"
#define SHIFT ELEMENT("world") ".transform.baseVal.consolidate().matrix.e"

typedef struct {
    GSubprocess *process;
    int commands;
    GDataInputStream *replies;
    char *session;
    gint64 last_id;
    gboolean loaded;
    GString *problems;
} Browser;

/* The next message. Exceptions, console output, refused loads and dialogs are problems. */
static JsonObject *receive(Browser *browser)
{
    g_autofree char *text =
        g_data_input_stream_read_upto(browser->replies, "", 1, NULL, NULL, NULL);
    g_assert_nonnull(text);
    g_data_input_stream_read_byte(browser->replies, NULL, NULL);
    g_autoptr(JsonNode) node = json_from_string(text, NULL);
    JsonObject *message = json_node_dup_object(node);
    const char *event = json_object_get_string_member_with_default(message, "method", "");
    browser->loaded |= g_str_equal(event, "Page.loadEventFired");
    if (g_strv_contains(
            WORDS("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"), event))
        g_string_append(browser->problems, text);
    if (g_str_equal(event, "Page.javascriptDialogOpening") ||
        json_object_has_member(message, "error"))
        g_error("%s", text);
    return message;
}

/* Gives the result. @format is that of the members of the parameters. */
G_GNUC_PRINTF(3, 4)
static JsonObject *call(Browser *browser, const char *method, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *members = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *command = g_strdup_printf(
        "{\"id\":%" G_GINT64_FORMAT ",%s\"method\":\"%s\",\"params\":{%s}}", ++browser->last_id,
        browser->session ? browser->session : "", method, members);
    g_assert_cmpint(write(browser->commands, command, strlen(command) + 1), ==,
                    strlen(command) + 1);
    while (TRUE) {
        g_autoptr(JsonObject) message = receive(browser);
        if (json_object_get_int_member_with_default(message, "id", 0) == browser->last_id)
            return json_object_ref(json_object_get_object_member(message, "result"));
    }
}

#define SEND(...) json_object_unref(call(__VA_ARGS__))

/* @script has no double quotes. */
static char *evaluate(Browser *browser, const char *script)
{
    g_autoptr(JsonObject) reply =
        call(browser, "Runtime.evaluate", "\"expression\":\"String(%s)\"", script);
    if (json_object_has_member(reply, "exceptionDetails"))
        g_error("%s throws", script);
    return g_strdup(
        json_object_get_string_member(json_object_get_object_member(reply, "result"), "value"));
}

static void expect(Browser *browser, const char *script, const char *expected)
{
    g_autofree char *found = evaluate(browser, script);
    if (!g_str_equal(found, expected))
        g_error("%s is '%s', not '%s'", script, found, expected);
}

static int measure(Browser *browser, const char *selector, const char *position)
{
    g_autofree char *script = g_strdup_printf(
        "(box => Math.round(%s))(document.querySelector('%s').getBoundingClientRect())", position,
        selector);
    g_autofree char *text = evaluate(browser, script);
    return (int)g_ascii_strtoll(text, NULL, 10);
}

/* A mouse event @offset pixels right of an element's middle. */
static void point(Browser *browser, const char *selector, int offset, const char *type,
                  const char *more)
{
    const int x = measure(browser, selector, "box.x + box.width / 2") + offset;
    const int y = measure(browser, selector, "box.y + box.height / 2");
    SEND(browser, "Input.dispatchMouseEvent", "\"type\":\"%s\",\"x\":%d,\"y\":%d,%s", type, x, y,
         more);
}

#define LEFT "\"button\":\"left\",\"clickCount\":1"

static void click(Browser *browser, const char *selector)
{
    point(browser, selector, 0, "mousePressed", LEFT);
    point(browser, selector, 0, "mouseReleased", LEFT);
}

static void search(Browser *browser, const char *text)
{
    click(browser, "#reset");
    click(browser, "#search");
    SEND(browser, "Input.insertText", "\"text\":\"%s\"", text);
}

static void open_page(Browser *browser, const char *name)
{
    g_autofree char *path = scratch_path(name);
    g_autofree char *address = g_filename_to_uri(path, NULL, NULL);
    browser->loaded = FALSE;
    SEND(browser, "Page.navigate", "\"url\":\"%s\"", address);
    while (!browser->loaded)
        json_object_unref(receive(browser));
}

static Browser start_browser(const char *program)
{
    int commands[2];
    int replies[2];
    g_assert_true(g_unix_open_pipe(commands, FD_CLOEXEC, NULL) &&
                  g_unix_open_pipe(replies, FD_CLOEXEC, NULL));
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_autofree char *home = scratch_path("browser");
    g_autofree char *profile = g_strconcat("--user-data-dir=", home, NULL);
    g_subprocess_launcher_setenv(launcher, "HOME", home, TRUE);
    g_subprocess_launcher_unsetenv(launcher, "G_DEBUG");
    g_subprocess_launcher_take_fd(launcher, commands[0], 3);
    g_subprocess_launcher_take_fd(launcher, replies[1], 4);
    g_autoptr(GInputStream) stream = g_unix_input_stream_new(replies[0], TRUE);
    /* Chromium's sandbox does not start as root, which CI is. */
    Browser browser = {
        .process = g_subprocess_launcher_spawn(
            launcher, NULL, program, "--headless", "--remote-debugging-pipe", profile,
            "--window-size=1200,1500", "--disable-gpu", "--disable-dev-shm-usage",
            "--no-proxy-server", "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND", geteuid() == 0 ? "--no-sandbox" : NULL, NULL),
        .commands = commands[1],
        .replies = g_data_input_stream_new(stream),
        .problems = g_string_new(NULL),
    };
    g_assert_nonnull(browser.process);
    g_subprocess_launcher_close(launcher);
    g_autoptr(JsonObject) target = call(&browser, "Target.createTarget", "\"url\":\"about:blank\"");
    g_autoptr(JsonObject) attached =
        call(&browser, "Target.attachToTarget", "\"targetId\":\"%s\",\"flatten\":true",
             json_object_get_string_member(target, "targetId"));
    browser.session = g_strdup_printf("\"sessionId\":\"%s\",",
                                      json_object_get_string_member(attached, "sessionId"));
    SEND(&browser, "Page.enable", " ");
    SEND(&browser, "Runtime.enable", " ");
    SEND(&browser, "Log.enable", " ");
    return browser;
}

/* Chromium ends when its pipe closes. */
static void stop_browser(Browser *browser)
{
    close(browser->commands);
    g_subprocess_wait(browser->process, NULL, NULL);
    g_object_unref(browser->process);
    g_object_unref(browser->replies);
    g_string_free(browser->problems, TRUE);
    g_free(browser->session);
}

static void check_search(Browser *browser)
{
    search(browser, "V1");
    expect(browser, ELEMENT("status") ".textContent", "10 matches");
    search(browser, "nothing like it");
    expect(browser, ELEMENT("status") ".textContent + " ELEMENT("card") ".hidden", "0 matchestrue");
    search(browser, "v20");
    expect(browser, ELEMENT("card") ".textContent", "v200 edges · monotone · not drawn");
    search(browser, "onerror");
    expect(browser, "document.querySelector('#card b').textContent", NASTY);
    expect(browser, "document.querySelector('#labels text').textContent", NASTY);
    expect(browser, "document.querySelectorAll('#highlight circle').length", "2");
    click(browser, "#card button");
    expect(browser, "document.querySelector('#card b').textContent", "v2");
    expect(browser, "document.images.length", "0");
}

static void check_zoom(Browser *browser)
{
    const char *figure = "#figure-network > svg";
    click(browser, "#reset");
    click(browser, ".node circle");
    expect(browser, ELEMENT("card") ".hidden", "false");
    click(browser, "#reset");
    click(browser, "#zoom-in");
    expect(browser, ZOOM ".toFixed(2)", "1.60");
    click(browser, "#zoom-out");
    expect(browser, ZOOM, "1");
    point(browser, figure, 0, "mouseWheel", "\"deltaX\":0,\"deltaY\":-120,\"modifiers\":2");
    expect(browser, ZOOM " > 1.2 && " ELEMENT("labels") ".children.length > 0", "true");
    g_free(evaluate(browser, "window.before = " SHIFT));
    point(browser, figure, 0, "mousePressed", LEFT);
    point(browser, figure, 50, "mouseMoved", "\"button\":\"left\",\"buttons\":1");
    point(browser, figure, 50, "mouseReleased", LEFT);
    expect(browser, "Math.round(" SHIFT " - before)", "50");
    click(browser, "#reset");
    expect(browser, "[" ZOOM ", " SHIFT "]", "1,0");
}

static void test_page(void)
{
    g_autofree char *program = g_find_program_in_path("chromium");
    if (!program) {
        g_test_skip("chromium is not installed");
        return;
    }
    g_auto(Outcome) made = RUN("nmc", "launch", "nmctestsrc ! nmcwrite location=-");
    g_autoptr(GString) table = g_string_new(made.out);
    g_string_replace(table, "v1\t", NASTY "\t", 1);
    g_free(scratch_file("table.tsv", table->str));
    g_auto(Outcome) found = RUN("nmc", "network", "table.tsv", "--fdr", "1e-4", "-o", "found");
    g_auto(Outcome) empty = RUN("nmc", "pairs", "table.tsv", "--fdr", "0", "-o", "empty");
    g_assert_cmpint(found.status + empty.status, ==, 0);

    Browser browser = start_browser(program);
    open_page(&browser, "empty/report.html");
    expect(&browser, "document.querySelector('#findings b').textContent", "No edge was found");
    open_page(&browser, "found/report.html");
    check_search(&browser);
    check_zoom(&browser);
    expect(&browser, "performance.getEntriesByType('resource').length", "0");
    expect(&browser, "[...document.links].every(a => document.querySelector(a.hash))", "true");
    g_assert_cmpstr(browser.problems->str, ==, "");
    /* An error would have been heard. */
    g_free(evaluate(&browser, "console.error('heard')"));
    assert_contains(browser.problems->str, "heard");
    stop_browser(&browser);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/report/browser", test_page);
    return g_test_run();
}
