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

lib_sources = files(
  'core/blas.c',
  'core/error.c',
  'core/job.c',
  'core/memory.c',
  'core/operation.c',
  'core/param.c',
  'core/random.c',
  'core/sort.c',
  'core/text.c',
  'core/value.c',
  'correlation/adjacency.c',
  'correlation/blocks.c',
  'correlation/cells.c',
  'correlation/correlations.c',
  'correlation/discretize.c',
  'correlation/edges.c',
  'correlation/fit.c',
  'correlation/greedy.c',
  'correlation/law.c',
  'correlation/lookup.c',
  'correlation/pair.c',
  'correlation/pairs.c',
  'correlation/qmatrix.c',
  'correlation/relevance.c',
  'correlation/scan.c',
  'correlation/screen.c',
  'correlation/search.c',
  'correlation/singular.c',
  'correlation/solve.c',
  'correlation/solver.c',
  'correlation/spearman.c',
  'correlation/sweep.c',
  'correlation/testsrc.c',
  'data/basis.c',
  'data/bytes.c',
  'data/graph.c',
  'data/model.c',
  'data/qmatrix.c',
  'data/result.c',
  'data/table.c',
  'io/cell.c',
  'io/column.c',
  'io/delimited.c',
  'io/edge-list.c',
  'io/file.c',
  'io/folder.c',
  'io/graphml.c',
  'io/grid.c',
  'io/gunzip.c',
  'io/json.c',
  'io/model.c',
  'io/npy.c',
  'io/number.c',
  'io/output.c',
  'io/preview.c',
  'io/read.c',
  'io/records.c',
  'io/sheet.c',
  'io/source.c',
  'io/summary.c',
  'io/text-table.c',
  'io/transpose.c',
  'io/write.c',
  'io/writers.c',
  'kernels/dispatch.c',
  'operations.c',
)
lib_dependencies = [gio, json_glib, lapacke, openblas, openmp, libcsv, libm]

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
