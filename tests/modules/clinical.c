/* Survival files as people have them. */
#include "modules/outcomes.h"

#define N_PATIENTS 8

static const int times[N_PATIENTS] = {50, 12, 31, 7, 44, 23, 60, 18};
static const int events[N_PATIENTS] = {0, 1, 1, 1, 0, 0, 1, 1};

typedef struct {
    const char *head;
    const char *row;  /* # is the patient, @ the row's number, % the time and ! the event */
    const char *dead; /* where it is given, the whole row of a patient with an event */
    const char *property;
    const char *value;
    const char *refusal;
} Form;

static const Form same[] = {
    {.head = "sample,OS_MONTHS,OS_STATUS,DFS_MONTHS,DFS_STATUS",
     "P-#,%,0:LIVING,1@,1:Recurred",
     "P-#,%,1:DECEASED,[Not Available],"},
    {.head = "#Patient\tOverall\tStatus\n#STRING\tNUMBER\tSTRING\nPATIENT_ID\tOS_MONTHS\tOS_STATUS",
     "P-#\t%\tLIVING",
     "P-#\t%\tDECEASED"},
    {.head = "Study ID,Patient ID,Overall Survival (Months),Overall Survival Status",
     "study,P-#,%,!"},
    {.head = "sample\tOS\tOS.time\tPFI\tPFI.time", "P-#\t!\t%\t1\t2@"},
    {.head = "id,OS,dead,year,dose", "P-#,%,FALSE,201@,1", "P-#,%,True,200@,2"},
    {.head = "\"\",patient,futime,fustat", "@,P-#,%,no", "@,P-#,%,Yes"},
    {.head = "id;time;status", "P-#;%,0;1", "P-#;%,0;2"},
    {.head = "case,vital_status,days_to_death,days_to_last_follow_up",
     "P-#,Alive,'--,%",
     "P-#,Dead,%,3"},
    {.head = "sample,pfs_days,pfs_event,grade", "p.#,%,!,3a"},
    {.head = "sample,t,event", "P-#,%,!", NULL, "time", "T"},
    {.head = "sample,rfs_time,rfs_event,os_time,os_event",
     "P-#,%,!,1@,1",
     NULL,
     "time",
     "rfs_time"},
    {.head = "sample,time,censorship", "P-#,%,1", "P-#,%,0", "event-value", "0"},
    {.head = "sample,time,status", "P-#,%,NED", "P-#,%,DOD", "event-value", "dod, doc"},
    {.head = "slide,patient,time,event", "x@,P-#,%,!\ny@,P-#,%,!"},
    {.head = "sample,donor,time,event", "P-@,P-#,%,!", NULL, "survival-id", "donor"},
    {.head = "sample,time,event\nP-9,[Not Available],1\nP-10,-3,1\nP-11,5,\nQ,4,1", "P-#,%,!"},
};

static const Form refused[] = {
    {.head = "sample,time,survival", "P-#,%,yes", NULL, NULL, NULL, "--event-value"},
    {.head = "sample,time,censored", "P-#,%,!", NULL, NULL, NULL, "--event-value"},
    {.head = "sample,time,status", "P-#,%,0", "P-#,%,2", NULL, NULL, "--event-value"},
    {.head = "sample,time,status", "P-#,%,NED", NULL, NULL, NULL, "'NED'"},
    {.head = "sample,time,status", "P-#,%,!", NULL, "event-value", "dead", "has no 'dead'"},
    {.head = "sample,os_days,os_months,event", "P-#,%0,%,!", NULL, NULL, NULL, "--time"},
    {.head = "sample,dfs_months,os_months,os_status",
     "P-#,%,%,!",
     NULL,
     "time",
     "dfs_months",
     "--event"},
    {.head = "sample,age,er_status,time", "P-#,5@,!,%", NULL, NULL, NULL, "--event"},
    {.head = "sample,time,event", "P-#,%,!", NULL, "time", "days", "no column 'days'"},
    {.head = "sample,time,event\nP-9,12 d,1", "P-#,%,!", NULL, NULL, NULL, "'12 d'"},
    {.head = "sample,time,event", "P-#,2020-01-%,!", NULL, NULL, NULL, "is not a number"},
    {.head = "sample,time,event\nP-1,99,1", "P-#,%,!", NULL, NULL, NULL, "'P-1' more than once"},
    {.head = "sample,time,event", "Q#,%,!", NULL, NULL, NULL, "no sample id is in both"},
    {.head = "case_id,time,event", "100#,%,!", NULL, NULL, NULL, "no sample id is in both"},
    {.head = "sample,time,event,age\nP-9,3,1,old",
     "P-#,%,!,5@",
     NULL,
     "covariates",
     "age",
     "'old'"},
};

static void replace_number(GString *text, const char *mark, int number)
{
    g_autofree char *digits = g_strdup_printf("%d", number);
    g_string_replace(text, mark, digits, 0);
}

/* The patients come in reverse order. The table has three that no clean file lists. */
static NmcResult *try_form(const Form *form, const char *prefix, const char *suffix, GError **error)
{
    g_autoptr(GString) scores = g_string_new("sample,x\n");
    for (int i = 1; i <= N_PATIENTS + 3; i++)
        g_string_append_printf(scores, "%s%d%s,%d\n", prefix, i, suffix, i * 5 % 7);
    g_autoptr(GString) clinical = g_string_new(form->head);
    for (int i = N_PATIENTS; i-- > 0;) {
        g_autoptr(GString) row = g_string_new(events[i] && form->dead ? form->dead : form->row);
        replace_number(row, "#", i + 1);
        replace_number(row, "@", N_PATIENTS - i);
        replace_number(row, "%", times[i]);
        replace_number(row, "!", events[i]);
        g_string_append_printf(clinical, "\n%s", row->str);
    }
    return try_survival(scores->str, clinical->str, form->property, form->value, error);
}

static void assert_as_clean(const Form *form, const char *prefix, const char *suffix)
{
    g_autoptr(NmcResult) clean =
        try_form(&(Form){.head = "sample,time,event", "P-#,%,!"}, "P-", "", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(NmcResult) result = try_form(form, prefix, suffix, &error);
    g_test_message("%s", form->row);
    g_assert_no_error(error);
    g_assert_cmpfloat(number_fact(result, "survival_samples"), ==, N_PATIENTS);
    g_assert_cmpfloat(number_fact(result, "events"), ==, 5);
    assert_near(first_test(result, "hazard_ratio"), first_test(clean, "hazard_ratio"), 1e-12);
}

static void test_same_result(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(same); i++)
        assert_as_clean(&same[i], "P-", "");
}

static void test_other_ids(void)
{
    assert_as_clean(&(Form){.head = "bcr_patient_barcode,time,event", "TCGA-A1-000#,%,!"},
                    "TCGA.A1.000", ".01A");
    assert_as_clean(&(Form){.head = "number,time,event", "70#,%,!"}, "70", "");
    assert_as_clean(&(Form){.head = "\"\",id,time,event", "@,#,%,!"}, "", "");
}

static void test_refusals(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(refused); i++) {
        GError *error = NULL;
        g_test_message("%s", refused[i].refusal);
        g_assert_null(try_form(&refused[i], "P-", "", &error));
        assert_error_names(&error, refused[i].refusal);
    }
}

static void test_by_position(void)
{
    const char *scores = "sample,x\na,4.5\nb,1\nc,2\nd,3\n";
    g_autoptr(NmcResult) result =
        try_survival(scores, "time,event\n9,1\n2,1\n7,0\n4,1\n", NULL, NULL, NULL);
    g_autofree char *notes = notes_of(result);
    assert_contains(notes, "4 samples by position");
    GError *error = NULL;
    try_survival(scores, "time,event\n9,1\n2,1\n7,0\n", NULL, NULL, &error);
    assert_error_names(&error, "no ids to match them by");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/clinical/same-result", test_same_result);
    g_test_add_func("/clinical/other-ids", test_other_ids);
    g_test_add_func("/clinical/refusals", test_refusals);
    g_test_add_func("/clinical/by-position", test_by_position);
    return g_test_run();
}
