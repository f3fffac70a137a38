lib_sources += files(
  'edges.c',
  'grouping.c',
  'law.c',
  'pair.c',
  'pairs.c',
  'significance.c',
  'singular.c',
  'spearman.c',
)
operations += ['pairs']
