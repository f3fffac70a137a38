/* In a build tree, <nmc/nmc-gst.h> is this file. An installed copy has the library's own. */
#include "../../plugins/base/nmc-gst.h"
