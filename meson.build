project(
  'nmc',
  'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  '-fno-math-errno',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wold-style-definition',
    '-Wformat=2',
    '-Wwrite-strings',
    '-Wpointer-arith',
    '-Wundef',
    '-Wvla',
    '-Wfloat-conversion',
    '-Wduplicated-cond',
    '-Wlogical-op',
  ),
  language: 'c',
)

# A subproject gets its parent's build type, and the kernels are of no use without the optimiser.
if meson.is_subproject() and get_option('optimization') == '0'
  add_project_arguments('-O3', language: 'c')
endif

system = {'include_type': 'system'}
gio = dependency('gio-unix-2.0', version: '>= 2.72', kwargs: system)
gmodule = dependency('gmodule-no-export-2.0', kwargs: system)
gstreamer = dependency('gstreamer-1.0', version: '>= 1.20', kwargs: system)
json_glib = dependency('json-glib-1.0', kwargs: system)
lapacke = dependency('lapacke', kwargs: system)
openblas = dependency('openblas', kwargs: system)
openmp = dependency('openmp')
libcsv = cc.find_library('csv', has_headers: 'csv.h')
libm = cc.find_library('m')
# What the library, the plugins and the tests may all call.
common_dependencies = [gio, json_glib, lapacke, openblas, openmp, libm]

fs = import('fs')
pkgconfig = import('pkgconfig')
library_version = '0.1.0'
public_includes = include_directories('include') # all that a program sees of a subproject
header_dir = get_option('includedir') / 'nmc-1.0' / 'nmc'
pipeline_dir = get_option('datadir') / 'nmc' / 'pipelines'
plugin_dir = get_option('libdir') / 'gstreamer-1.0'
config = configuration_data()
config.set_quoted('NMC_VERSION', meson.project_version())
config.set_quoted('NMC_STOCK_PLUGIN_DIR', gstreamer.get_variable('pluginsdir', default_value: ''))
config.set_quoted('NMC_PREFIX', get_option('prefix'))
config.set_quoted('NMC_LIB_DIR', get_option('libdir'))
config.set_quoted('NMC_PIPELINE_DIR', pipeline_dir)
config.set_quoted('NMC_PLUGIN_DIR', plugin_dir)
configure_file(output: 'config.h', configuration: config)
configure_file(output: 'nmc-build-tree', configuration: {}) # for lib/core/paths.c

subdir('lib')
subdir('include')
subdir('plugins')
subdir('pipelines')
subdir('tools')
subdir('introspection')
subdir('python')
if get_option('tests') and not meson.is_subproject()
  subdir('tests')
endif

install_man('docs/nmc.1')
install_data(
  'tools/completion.bash',
  rename: 'nmc',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)

meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir() / 'plugins'})
