/* Each of these adds findings and a section to the page if the result has what it shows, and
 * otherwise does nothing. */
#pragma once

#include "../network/network.h"

typedef void (*SectionFunc)(Page *page, const Network *network);

void section_objective(Page *page, const Network *network);
void section_replication(Page *page, const Network *network);
void section_hermite(Page *page, const Network *network);
void section_path(Page *page, const Network *network);
void section_overview(Page *page, const Network *network);
void section_network(Page *page, const Network *network);
void section_survival(Page *page, const Network *network);
void section_modules(Page *page, const Network *network);
void section_components(Page *page, const Network *network);
void section_contingency(Page *page, const Network *network);
void section_weights(Page *page, const Network *network);
void section_edges(Page *page, const Network *network);
void section_scatter(Page *page, const Network *network);
void section_curves(Page *page, const Network *network);
void section_bounds(Page *page, const Network *network);
void section_notes(Page *page, const Network *network);
void section_files(Page *page, const Network *network);
void section_pipeline(Page *page, const Network *network);

/* overview.c */
const char *overview_title(const Page *page);
const char *overview_sources(Page *page);

/* modules.c */
gsize module_index(const Page *page, const char *name);
