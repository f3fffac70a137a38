#include "correlation/scan/fingerprint.h"

#include <string.h>

#include "config.h"
#include "core/team.h"

#define DIGEST_LENGTH 32

/* Of everything that the screen's grades depend on. */
char *nmc_fingerprint_of(const NmcBasis *basis)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, (const guchar *)NMC_VERSION, -1);
    for (gsize i = 0; i < basis->n_variables; i++) {
        const NmcVariable *variable = &basis->variables[i];
        const guint32 shape[] = {
            (guint32)variable->regulator, (guint32)variable->test.lookup->smooth,
            (guint32)variable->test.lookup->n_cells, (guint32)basis->n_samples};
        g_checksum_update(sum, (const guchar *)variable->name, (gssize)strlen(variable->name) + 1);
        g_checksum_update(sum, (const guchar *)shape, sizeof shape);
        g_checksum_update(sum, variable->test.codes, (gssize)basis->n_samples);
    }
    return g_strdup(g_checksum_get_string(sum));
}

/* Checks that every rank of the job's team has this basis, and these @size bytes @more. */
gboolean nmc_fingerprint_agree(const NmcBasis *basis, gconstpointer more, gsize size, NmcJob *job,
                               GError **error)
{
    if (nmc_team_of(job)->size == 1)
        return TRUE;
    g_autofree char *print = nmc_fingerprint_of(basis);
    g_autofree char *digest =
        g_compute_hmac_for_data(G_CHECKSUM_MD5, (const guchar *)print, DIGEST_LENGTH, more, size);
    g_autoptr(GArray) all =
        g_array_append_vals(g_array_new(FALSE, FALSE, DIGEST_LENGTH), digest, 1);
    if (!nmc_team_gather(job, all, error))
        return FALSE;
    for (guint r = 1; r < all->len; r++)
        if (memcmp(all->data + (gsize)r * DIGEST_LENGTH, all->data, DIGEST_LENGTH) != 0)
            return nmc_fail(
                error, NMC_ERROR_DATA,
                "ranks 0 and %u have read different data; every rank needs the same files", r);
    return TRUE;
}
