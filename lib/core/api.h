/* Marks the symbols that leave a shared library. Everything else is hidden. */
#pragma once

#define NMC_API __attribute__((visibility("default")))
