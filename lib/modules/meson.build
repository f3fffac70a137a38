lib_sources += files(
  'enrich.c',
  'linear.c',
  'modules.c',
  'network.c',
  'overlap.c',
  'partition.c',
  'parts.c',
  'score.c',
)
operations += ['enrich']
