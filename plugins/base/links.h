#pragma once

#include "element.h"

void nmc_gst_links_guard(NmcGstElement *element);
void nmc_gst_links_unblock(NmcGstElement *element);
gboolean nmc_gst_links_check(NmcGstElement *element, GError **error);
