lib_includes = include_directories('.', '..')

# One source, compiled for each instruction set. dispatch.c chooses among them at run time.
kernel_flags = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  kernel_flags += {
    'avx2': ['-DNMC_KERNELS_AVX2', '-mavx2', '-mfma'],
    'avx512': ['-DNMC_KERNELS_AVX512', '-mfma', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
endif
kernels = []
foreach name, flags : kernel_flags
  kernels += static_library(
    'kernels-' + name,
    'kernels/kernels.c',
    c_args: flags + ['-fopenmp-simd', '-ffp-contract=fast'],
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

configure_file(
  output: 'operation-list.h',
  configuration: {'NMC_FOR_EACH_OPERATION(X)': 'X(' + ') X('.join(operations) + ')'},
)

libnmc = shared_library(
  'nmc-1.0',
  lib_sources,
  link_whole: kernels,
  dependencies: lib_dependencies,
  include_directories: lib_includes,
  gnu_symbol_visibility: 'hidden',
  version: '0.1.0',
  install: true,
)
nmc_dep = declare_dependency(link_with: libnmc, include_directories: lib_includes, dependencies: gio)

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
