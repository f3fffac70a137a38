/* What the launcher needs of MPI. It is a module of its own, so that only runs under mpirun pay
 * for loading MPI, and nmc works where MPI is not installed. */
#pragma once

#include "core/job.h"

#define TRANSPORT_FILE "libnmc-mpi.so"
#define TRANSPORT_SYMBOL "nmc_transport"
/* Exchanges on different channels may overlap. */
#define TRANSPORT_CHANNELS 32

typedef struct {
    /* Returns the number of ranks. */
    guint (*start)(guint *rank);
    /* Every rank's @own, in order of rank. It gives up if @job, which may be NULL, stops. */
    GPtrArray *(*exchange)(guint channel, GBytes *own, NmcJob *job, GError **error);
    void (*send)(guint rank, const char *text);
    /* A text that some rank has sent, or NULL if there is none yet. */
    char *(*receive)(void);
    /* After a run that succeeded. The process then has to exit. */
    void (*finish)(void);
} Transport;
