#pragma once

#include "element.h"

gboolean nmc_gst_links_check(NmcGstElement *element, GError **error);
