lib_sources += files(
  'adjacency.c',
  'blocks.c',
  'correlations.c',
  'fit.c',
  'greedy.c',
  'lines.c',
  'qmatrix.c',
  'relevance.c',
  'samples.c',
  'signs.c',
  'solve.c',
  'solver.c',
  'starts.c',
  'sweep.c',
)
operations += ['build_qmatrix', 'solve', 'relevance']
