/* libnmc: nonlinear association networks. */
#pragma once

#include "api/method.h"
#include "api/values.h"
#include "core/error.h"
#include "core/operation.h"
#include "core/text.h"
#include "data/bytes.h"
#include "data/graph.h"
#include "data/model.h"
#include "data/result.h"
#include "data/sets.h"
#include "data/table.h"
#include "operations.h"
