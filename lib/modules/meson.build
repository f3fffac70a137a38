lib_sources += files(
  'curve.c',
  'enrich.c',
  'linear.c',
  'modules.c',
  'network.c',
  'overlap.c',
  'partition.c',
  'parts.c',
  'refit.c',
  'score.c',
  'unfold.c',
)
operations += ['enrich']
