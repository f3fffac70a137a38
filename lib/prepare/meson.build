lib_sources += files(
  'adjust.c',
  'covariates.c',
  'facts.c',
  'names.c',
  'regression.c',
  'residual.c',
  'row-order.c',
  'select.c',
)
operations += ['select', 'adjust']
