/* libnmcgst: nmc's values and operations in GStreamer pipelines. */
#pragma once

#include "element.h"
#include "meta.h"
