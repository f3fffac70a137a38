/* What nmcselect and nmcadjust tell later steps, through a table's provenance. */
#pragma once

#include "data/table.h"

#define NMC_FACT_REGULATORS "regulators"
#define NMC_FACT_DEGREES "adjusted_degrees"

NMC_API gsize nmc_adjusted_degrees(NmcTable *table);
GHashTable *nmc_selected_regulators(NmcTable *table);
