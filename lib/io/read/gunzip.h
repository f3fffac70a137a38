#pragma once

#include <gio/gio.h>

/* A GConverter. */
G_DECLARE_FINAL_TYPE(NmcGunzip, nmc_gunzip, NMC, GUNZIP, GObject)

NmcGunzip *nmc_gunzip_new(void);
double nmc_gunzip_get_expansion(const NmcGunzip *self);
