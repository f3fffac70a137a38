libnmcgst = shared_library(
  'nmcgst-1.0',
  files('base/element.c', 'base/flow.c', 'base/links.c', 'base/meta.c'),
  dependencies: [nmc_dep, gstreamer],
  gnu_symbol_visibility: 'hidden',
  version: '0.1.0',
  install: true,
  install_rpath: '$ORIGIN',
)
nmcgst_dep = declare_dependency(
  link_with: libnmcgst,
  include_directories: 'base',
  dependencies: [nmc_dep, gstreamer],
)

plugin = shared_module(
  'gstnmc',
  'nmc/plugin.c',
  dependencies: nmcgst_dep,
  install: true,
  install_dir: plugin_dir,
  install_rpath: '$ORIGIN/..',
)
