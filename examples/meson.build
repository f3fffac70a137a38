# A project of its own. It uses an installed nmc, or else subprojects/nmc.wrap: see docs/installing.md.
project('nmc-examples', 'c', default_options: ['warning_level=2'])

nmc = dependency('nmc-1.0')
nmcgst = dependency('nmcgst-1.0')
libm = meson.get_compiler('c').find_library('m')

executable('network', 'c/network.c', dependencies: [nmc, libm])
executable('cohorts', 'main-loop/cohorts.c', dependencies: nmcgst)
shared_module('gstdifferences', 'plugin/differences.c', dependencies: nmcgst)
