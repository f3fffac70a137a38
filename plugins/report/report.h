#pragma once

#include "nmc.h"

GType nmc_report_get_type(void);
