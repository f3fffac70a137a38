lib_sources += files(
  'basis.c',
  'bytes.c',
  'graph.c',
  'model.c',
  'qmatrix.c',
  'result.c',
  'sets.c',
  'subset.c',
  'table.c',
)
