nmcgst_headers = files('base/element.h', 'base/meta.h', 'base/nmc-gst.h')
nmcgst_sources = files(
  'base/element.c',
  'base/flow.c',
  'base/links.c',
  'base/load.c',
  'base/meta.c',
  'base/pads.c',
)
install_headers(nmcgst_headers, install_dir: header_dir)
libnmcgst = shared_library(
  'nmcgst-1.0',
  nmcgst_sources,
  dependencies: [nmc_dep, gstreamer],
  gnu_symbol_visibility: 'hidden',
  version: library_version,
  install: true,
  install_rpath: '$ORIGIN',
)
nmcgst_dep = declare_dependency(
  link_with: libnmcgst,
  include_directories: 'base',
  dependencies: [nmc_dep, gstreamer],
)
meson.override_dependency(
  'nmcgst-1.0',
  declare_dependency(link_with: libnmcgst, dependencies: [nmc_public_dep, gstreamer]),
)
pkgconfig.generate(
  libnmcgst,
  name: 'nmcgst',
  filebase: 'nmcgst-1.0',
  description: 'The values and operations of nmc in GStreamer pipelines',
  subdirs: 'nmc-1.0',
  requires: ['nmc-1.0', 'gstreamer-1.0 >= 1.20'],
  variables: 'pluginsdir=${libdir}/gstreamer-1.0',
)

# Each folder adds its plugin if its dependencies are there. All are built side by side, here.
plugin_parts = {'nmc': {'sources': files('nmc/plugin.c'), 'dependencies': []}}
module_parts = {} # the same, for what is opened on demand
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
foreach name, parts : module_parts
  plugins += shared_module(
    name,
    parts['sources'],
    name_prefix: '',
    name_suffix: 'module',
    dependencies: [nmc_dep, common_dependencies, parts['dependencies']],
    install: true,
    install_dir: get_option('libdir') / 'nmc',
    install_rpath: '$ORIGIN/..',
  )
endforeach
