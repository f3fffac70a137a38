lib_sources += files(
  'ace.c',
  'contingency.c',
  'counts.c',
  'edges.c',
  'grouping.c',
  'law.c',
  'pair.c',
  'pairs.c',
  'permutation.c',
  'resample.c',
  'significance.c',
  'singular.c',
  'spearman.c',
  'stability.c',
)
operations += ['pairs', 'resample', 'contingency']
