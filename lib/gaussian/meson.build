lib_sources += files(
  'correlation-matrix.c',
  'cut.c',
  'gaussian.c',
  'maxcut.c',
  'samples.c',
)
operations += ['max_cut', 'gaussian']
