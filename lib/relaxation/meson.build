lib_sources += files(
  'bound.c',
  'cholesky.c',
  'dense.c',
  'matrix.c',
  'relaxation.c',
  'signs.c',
)
# AMD alone, which is BSD-licensed: the shared CHOLMOD library holds GPL modules.
lib_dependencies += cc.find_library('amd', has_headers: 'suitesparse/amd.h')
foreach name, flags : kernel_flags
  kernels += static_library(
    'sparse-kernels-' + name,
    '../kernels/sparse.c',
    c_args: flags + ['-fopenmp-simd', '-ffp-contract=fast'],
    include_directories: lib_includes,
    gnu_symbol_visibility: 'hidden',
  )
endforeach
lib_sources += files('../kernels/sparse-dispatch.c')
