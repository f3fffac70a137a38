#include <cblas.h>

#include "core/blas.h"
#include "support/support.h"

/* An operation from outside the library. */
typedef struct {
    int tasks;
    double scale;
    gboolean pass;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_INT("tasks", tasks, 1, 1000, 100, "Tasks"),
    NMC_PARAM_DOUBLE("scale", scale, 0, 1, 0.5, "Scale"),
    NMC_PARAM_FLAG("pass", pass, "Pass the input through"),
};

static int tasks_done;

static void do_task(gsize task, guint thread, gpointer job)
{
    g_assert_cmpuint(thread, <, nmc_job_get_threads(job));
    g_atomic_int_inc(&tasks_done);
    if (task == 3)
        g_cancellable_cancel(nmc_job_get_cancellable(job));
    if (task == 500)
        nmc_job_fail(job, g_error_new_literal(NMC_ERROR, NMC_ERROR_DATA, "task 500 failed"));
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    tasks_done = 0;
    if (!nmc_job_for_each(job, "working", settings->tasks, do_task, job, error))
        return NULL;
    nmc_job_note(job, "a note\033[2J");
    nmc_job_record(job, "scale", g_variant_new_double(settings->scale));
    return settings->pass ? g_object_ref(inputs[0]) : NMC_VALUE(nmc_result_new());
}

static const NmcOperationInfo info = {
    .name = "probe",
    .summary = "Probe",
    .inputs = {{"sink", {nmc_table_get_type}, FALSE}, {"other", {nmc_table_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type, nmc_table_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

GType probe_get_type(void);
NMC_DEFINE_OPERATION(Probe, probe, info)

static void test_provenance(void)
{
    g_autoptr(NmcTable) table = run_operation(nmc_test_src_get_type(), NULL, NULL, NULL);
    g_autoptr(NmcValue) result = run_operation(probe_get_type(), table, table, "scale", 0.25, NULL);
    const GPtrArray *steps = nmc_value_get_steps(result);
    g_assert_cmpuint(steps->len, ==, 2);
    g_autofree char *step = g_variant_print(steps->pdata[1], FALSE);
    assert_contains(step, "'tasks': <100>, 'scale': <0.25>, 'pass': <false>");
    g_assert_cmpfloat(number_fact(result, "scale"), ==, 0.25);
    g_assert_cmpint(tasks_done, ==, 100);
    g_autofree char *notes = notes_of(result);
    g_assert_cmpstr(notes, ==, "a note\\x1b[2J\n");

    g_autoptr(NmcTable) same = run_operation(probe_get_type(), table, NULL, "pass", TRUE, NULL);
    g_assert_true(same == table);
    g_assert_cmpuint(nmc_value_get_steps(NMC_VALUE(table))->len, ==, 1);
}

static void test_refusals(void)
{
    g_autoptr(NmcTable) table = random_table(1, 5, 2, DATA_CONTINUOUS, 0);
    g_autoptr(NmcBytes) bytes = bytes_of("x");
    GError *error = NULL;
    g_assert_null(try_operation(&error, probe_get_type(), table, NULL, "tasks", -3, NULL));
    g_assert_error(error, NMC_ERROR, NMC_ERROR_USAGE);
    assert_error_names(&error, "tasks must be from 1 to 1000, not -3");
    g_assert_null(try_operation(&error, probe_get_type(), table, NULL, "scale", (double)NAN, NULL));
    assert_error_names(&error, "scale must be");
    g_assert_null(try_operation(&error, probe_get_type(), NULL, NULL, NULL));
    assert_error_names(&error, "needs a table, and got nothing");
    g_assert_null(try_operation(&error, probe_get_type(), table, bytes, NULL));
    assert_error_names(&error, "input 'other'");
    g_assert_null(try_operation(&error, probe_get_type(), table, NULL, "tasks", 1000, NULL));
    assert_error_names(&error, "task 500 failed");
}

static void test_cancellation(void)
{
    g_autoptr(NmcValue) table = NMC_VALUE(random_table(1, 5, 2, DATA_CONTINUOUS, 0));
    g_autoptr(NmcOperation) operation = g_object_new(probe_get_type(), "threads", 1, NULL);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    g_assert_false(nmc_operation_run(operation, &table, 1, NULL, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_assert_cmpint(tasks_done, ==, 4);
}

static void test_every_parameter_has_help(void)
{
    guint n_types;
    g_autofree GType *types = nmc_list_operations(&n_types);
    g_assert_cmpuint(n_types, >=, 10);
    for (guint i = 0; i < n_types; i++) {
        const NmcOperationInfo *declared = nmc_operation_type_get_info(types[i]);
        for (const NmcParam *p = declared->params; p && p < declared->params + declared->n_params;
             p++) {
            g_assert_cmpuint(strlen(p->help), >, 10);
            g_assert_true(p->minimum <= p->initial && p->initial <= p->maximum);
        }
    }
}

static void test_blas_guard(void)
{
    openblas_set_num_threads(2);
    const int before = openblas_get_num_threads();
    NmcBlasGuard first = nmc_blas_guard();
    NmcBlasGuard second = nmc_blas_guard();
    nmc_blas_guard_release(&first);
    g_assert_cmpint(openblas_get_num_threads(), ==, 1);
    nmc_blas_guard_release(&second);
    g_assert_cmpint(openblas_get_num_threads(), ==, before);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/operation/provenance", test_provenance);
    g_test_add_func("/operation/refusals", test_refusals);
    g_test_add_func("/operation/cancellation", test_cancellation);
    g_test_add_func("/operation/every-parameter-has-help", test_every_parameter_has_help);
    g_test_add_func("/operation/blas-guard", test_blas_guard);
    return g_test_run();
}
