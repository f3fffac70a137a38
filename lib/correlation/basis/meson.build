lib_sources += files(
  'cells.c',
  'discretize.c',
  'lookup.c',
  'ranking.c',
)
operations += ['discretize']
