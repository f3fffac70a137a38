lib_sources += files(
  'cells.c',
  'discretize.c',
  'lookup.c',
)
operations += ['discretize']
