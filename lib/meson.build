lib_includes = include_directories('.', '..', '../include')

# One source, compiled for each instruction set. dispatch.c chooses among them at run time.
kernel_flags = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  kernel_flags += {
    'avx2': ['-DNMC_KERNELS_AVX2', '-mavx2', '-mfma'],
    'avx512': ['-DNMC_KERNELS_AVX512', '-mfma', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
endif
# Debug data on the variables of the unrolled, sanitised loops would take GCC minutes.
kernel_debug = get_option('b_sanitize') != 'none' ? ['-g1'] : []
kernels = []
foreach name, flags : kernel_flags
  kernels += static_library(
    'kernels-' + name,
    'kernels/kernels.c',
    c_args: flags + kernel_debug + ['-fopenmp-simd', '-ffp-contract=fast'],
    include_directories: lib_includes,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

# Each folder adds its sources, and the name in nmc_NAME_get_type() of each operation.
lib_sources = files('io/number.c', 'kernels/dispatch.c', 'operations.c')
lib_dependencies = common_dependencies + [gmodule, libcsv]
operations = []
subdir('core')
subdir('data')
subdir('io/read')
subdir('io/write')
subdir('prepare')
subdir('correlation/basis')
subdir('correlation/pair')
subdir('correlation/scan')
subdir('correlation/solve')
subdir('model')
subdir('relaxation')
subdir('gaussian')
subdir('cca')
subdir('modules')
subdir('survival')
subdir('simulate')
subdir('stream')
subdir('api')

public_headers = {
  'api': ['method', 'values'],
  'core': ['api', 'error', 'job', 'operation', 'param', 'text', 'value'],
  'data': ['bytes', 'graph', 'model', 'result', 'sets', 'table'],
}
declarations = fs.read('operations.h')
install_headers('nmc.h', 'operations.h', install_dir: header_dir)
foreach folder, names : public_headers
  foreach name : names
    install_headers(folder / name + '.h', install_dir: header_dir / folder)
    declarations += fs.read(folder / name + '.h')
  endforeach
endforeach
public_symbols = []
foreach line : declarations.split('\n')
  if line.startswith('NMC_API') or line.startswith('#define NMC_TYPE_')
    foreach word : line.replace('*', ' ').replace('(', '( ').split()
      public_symbols += word.startswith('nmc_') and word.endswith('(') ? word.strip('(') : []
    endforeach
  endif
endforeach
foreach name : operations
  public_symbols += f'nmc_@name@_get_type'
endforeach
exports = configure_file(
  input: 'exports.map.in',
  output: 'exports.map',
  configuration: {'public': '; '.join(public_symbols), 'version': meson.project_version()},
)

libnmc = shared_library(
  'nmc-1.0',
  lib_sources,
  link_whole: kernels,
  link_args: '-Wl,--version-script=' + meson.current_build_dir() / 'exports.map',
  link_depends: exports,
  dependencies: lib_dependencies,
  include_directories: lib_includes,
  gnu_symbol_visibility: 'hidden',
  version: library_version,
  install: true,
)
nmc_dep = declare_dependency(link_with: libnmc, include_directories: lib_includes, dependencies: gio)
nmc_public_dep = declare_dependency(
  link_with: libnmc,
  include_directories: public_includes,
  dependencies: gio,
)
meson.override_dependency('nmc-1.0', nmc_public_dep)
pkgconfig.generate(
  libnmc,
  name: 'nmc',
  filebase: 'nmc-1.0',
  description: 'Nonlinear association networks',
  subdirs: 'nmc-1.0',
  requires: 'gio-2.0 >= 2.72',
)

# For tests of functions that the library does not export.
nmc_internal_dep = declare_dependency(
  link_with: static_library(
    'nmc-internal',
    objects: libnmc.extract_all_objects(recursive: true),
    link_with: kernels,
    build_by_default: false,
  ),
  include_directories: lib_includes,
  dependencies: lib_dependencies,
)
