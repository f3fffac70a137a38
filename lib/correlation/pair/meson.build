lib_sources += files(
  'edges.c',
  'law.c',
  'pair.c',
  'pairs.c',
  'singular.c',
  'spearman.c',
)
operations += ['pairs']
