/* Inputs that are too large are refused with an estimate, and never end in an abort or a hang. */
#include "cases.h"
#include "support/process.h"

#if defined(__SANITIZE_ADDRESS__)
#define RESERVES_TERABYTES TRUE
#else
#define RESERVES_TERABYTES FALSE
#endif

static GString *repeat(const char *top, const char *part, gsize count)
{
    GString *text = g_string_new(top);
    for (gsize i = 0; i < count; i++)
        g_string_append(text, part);
    return text;
}

/* Members can follow each other, so a large file is made from one small part. */
static void test_gzip_bomb(void)
{
    g_autoptr(GString) part = repeat("", "0,0,0,0,0,0,0,0\n", 1 << 16);
    g_autoptr(GBytes) member = gzip_of(part->str, part->len);
    GByteArray *bomb = g_byte_array_new();
    for (int i = 0; i < 1000; i++)
        g_byte_array_append(bomb, g_bytes_get_data(member, NULL), g_bytes_get_size(member));
    assert_parses(g_byte_array_free_to_bytes(bomb), "type", "model",
                  "!expands more than 500 times");
}

static void test_long_field(void)
{
    assert_parses(g_string_free_to_bytes(repeat("x,y\n1,\"", "0123456789,\n", 1 << 17)), NULL, NULL,
                  "!more than 1 MB");
}

static Outcome run_limited(const char *kilobytes, const char *script)
{
    return RUN("sh", "-c", "ulimit -v \"$1\" && eval \"$2\"", "sh", kilobytes, script);
}

static void test_address_space(void)
{
    static const struct {
        const char *kilobytes;
        const char *script;
        int status;
        const char *message;
    } runs[] = {
#define READ " | \"$NMC_TEST_LAUNCHER\" pairs - -o limited"
        {"150000", "echo" READ, 1, "not enough memory to start"},
        {"300000", "(echo x,y; seq 50 | sed 's/.*/&.5,1&/')" READ, 0, "read 50 samples"},
        {"300000", "yes 0.5,1,2,3,4,5,6,7,8" READ, 1, "not enough memory for the table"},
        {"300000", "seq -f a%.0f,b 99999999" READ, 1, "not enough memory"},
        {"300000", "seq -f 1.5,b%.0f 99999999" READ, 1, "not enough memory"},
        {"300000", "seq -s , -f g%.0f 5000000" READ, 1, "not enough memory"},
    };
    if (RESERVES_TERABYTES) {
        g_test_skip("the sanitizer cannot start under a limit");
        return;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_auto(Outcome) outcome = run_limited(runs[i].kilobytes, runs[i].script);
        assert_contains(outcome.err, runs[i].message);
        g_assert_cmpint(outcome.status, ==, runs[i].status);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/limits/gzip-bomb", test_gzip_bomb);
    g_test_add_func("/limits/long-field", test_long_field);
    g_test_add_func("/limits/address-space", test_address_space);
    return g_test_run();
}
