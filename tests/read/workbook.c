/* .xlsx, through its module. */
#include "archive.h"
#include "cases.h"

#define SHEET(rows) "<worksheet><sheetData>" rows "</sheetData></worksheet>"
#define TEXT(text) "<c t='inlineStr'><is><t>" text "</t></is></c>"
#define HEADER "<row>" TEXT("x") TEXT("y") "</row>"
#define STRINGS                                                                                    \
    "<sst><si><t>sample</t></si><si><r><t>a\n\"</t></r><r><t>b</t></r><rPh><t>no</t></rPh></si></" \
    "sst>"
#define STYLES                                                                                     \
    "<styleSheet><numFmt numFmtId='164' formatCode='d/m/yy'/>"                                     \
    "<numFmt numFmtId='165' formatCode='[Red]0 \"days\"'/>"                                        \
    "<cellStyleXfs><xf numFmtId='14'/></cellStyleXfs>"                                             \
    "<cellXfs><xf numFmtId='0'/><xf numFmtId='14'/><xf numFmtId='164'/><xf "                       \
    "numFmtId='165'/></cellXfs></styleSheet>"

// clang-format off
static const Case cases[] = {
    {"gaps", SHEET("<row r='1'>" TEXT("Title") "</row>"
        "<row r='3'><c r='B3' t='s'><v>0</v></c><c t='s'><v>1</v></c>" TEXT("y") "</row>"
        "<row><c r='B4' t='str'><f>A1</f><v>s1</v></c><c><v>1.234</v></c></row>"
        "<row r='7'><c r='B7' t='str'><v>s2</v></c><c t='e'><v>#DIV/0!</v></c><c r='D7'><v>2E-3</v></c></row>"),
     "sample,\"a \"\"b\",y\ns1,1.234,NA\ns2,NA,0.002\n", NULL, NULL},
    {"dates", SHEET(HEADER "<row><c s='3'><v>45000</v></c><c s='1'><v>45000</v></c></row>"
        "<row><c><v>2.5</v></c><c s='2'><v>59.5</v></c></row><row><c><v>7</v></c><c t='b'><v>0</v></c></row>"),
     "x,y\n45000,2023-03-15\n2.5,1900-02-28 12:00:00\n7,FALSE\n", NULL, NULL},
    {"prefixes", "<x:worksheet xmlns:x='u'><x:row><x:c><x:v>0.5</x:v></x:c></x:row></x:worksheet>", "V1\n0.5\n", "sheet", "1"},
    {"decimal-commas", SHEET(HEADER "<row><c><v>1.25</v></c>" TEXT("2,5") "</row>"), "x,y\n1.25,2.5\n", "decimal", "comma"},
    {"graph", SHEET(HEADER "<row>" TEXT("y") TEXT("z") "</row>"), "source,target\nx,y\ny,z\n", "type", "graph"},
    {"by-name", SHEET(HEADER), "z\n2.5\n", "sheet", "two"},
    {"by-number", SHEET(HEADER), "z\n2.5\n", "sheet", "2"},
    {"unknown-sheet", SHEET(HEADER), "!no sheet 'Three'; --sheet can name One, Two", "sheet", "Three"},
    {"stray-word", SHEET(HEADER "<row r='4'><c><v>0.5</v></c><c><v>1.5</v></c></row><row><c><v>3</v></c>" TEXT("low") "</row>"),
     "!line 5, column 2 (y): 'low'", NULL, NULL},
    {"empty", SHEET(""), "!(this is the sheet 'One'; --sheet can name Two)", NULL, NULL},
    {"no-value", SHEET(HEADER "<row><c><f>1+1</f><v/></c></row>"), "!formula without its value", NULL, NULL},
    {"no-such-string", SHEET("<row><c t='s'><v>2</v></c></row>"), "!damaged", NULL, NULL},
    {"too-far", SHEET("<row r='99999999'/>"), "!out of place", NULL, NULL},
    {"not-xml", "<worksheet><row>", "!sheet1.xml is damaged", NULL, NULL},
};
// clang-format on

static void test_sheet(gconstpointer data)
{
    const Case *form = data;
    assert_parses(archive_workbook((const char *const[]){form->text, STRINGS, STYLES, NULL}),
                  form->property, form->setting, form->expected);
}

static void test_cover_sheet(void)
{
    const char *const parts[] = {
        SHEET("<row>" TEXT("Notes") "</row>"),
        STRINGS,
        STYLES,
        "<workbook><workbookPr date1904='1'/><sheet name='A' r:id='a'/><sheet name='B' "
        "r:id='b'/></workbook>",
        "<Relationships><Relationship Id='a' Type='x/worksheet' Target='worksheets/sheet1.xml'/>"
        "<Relationship Id='b' Type='x/worksheet' Target='worksheets/sheet2.xml'/>"
        "<Relationship Id='c' Type='x/styles' Target='styles.xml'/></Relationships>",
        SHEET(HEADER "<row><c><v>0.5</v></c><c s='1'><v>1</v></c></row>")};
    assert_parses(archive_workbook(parts), NULL, NULL, "x,y\n0.5,1904-01-02\n");
}

static void test_other_archives(void)
{
    assert_parses(archive_of((const char *const[]){"x.npy", "", NULL}), NULL, NULL, "!.npz");
    assert_parses(archive_of((const char *const[]){"x.csv", "", NULL}), NULL, NULL, "!unpack it");
    g_autoptr(GBytes) whole = archive_workbook((const char *const[]){NULL});
    assert_parses(g_bytes_new_from_bytes(whole, 0, 300), NULL, NULL, "!cut short or damaged");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/workbook/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_sheet);
    }
    g_test_add_func("/workbook/cover-sheet", test_cover_sheet);
    g_test_add_func("/workbook/other-archives", test_other_archives);
    return g_test_run();
}
