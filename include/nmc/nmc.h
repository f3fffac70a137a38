/* In a build tree, <nmc/nmc.h> is this file. An installed copy has the library's own. */
#include "../../lib/nmc.h"
