libnmcgst = shared_library(
  'nmcgst-1.0',
  files('base/element.c', 'base/flow.c', 'base/links.c', 'base/meta.c', 'base/pads.c'),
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

# Each folder adds its plugin if its dependencies are there. All are built side by side, here.
plugin_parts = {'nmc': {'sources': files('nmc/plugin.c'), 'dependencies': []}}
subdir('formats')
subdir('igraph')
subdir('report')

plugins = []
foreach name, parts : plugin_parts
  plugins += shared_module(
    'gst' + name,
    parts['sources'],
    dependencies: [nmcgst_dep, common_dependencies, parts['dependencies']],
    install: true,
    install_dir: plugin_dir,
    install_rpath: '$ORIGIN/..',
  )
endforeach
