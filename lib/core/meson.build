lib_sources += files(
  'blas.c',
  'distribution.c',
  'error.c',
  'job.c',
  'memory.c',
  'operation.c',
  'param.c',
  'paths.c',
  'random.c',
  'sort.c',
  'text.c',
  'value.c',
)
