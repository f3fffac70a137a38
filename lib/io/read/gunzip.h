#pragma once

#include <gio/gio.h>

GConverter *nmc_gunzip_new(void);
