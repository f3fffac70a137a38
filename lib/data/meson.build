lib_sources += files(
  'basis.c',
  'bytes.c',
  'graph.c',
  'model.c',
  'qmatrix.c',
  'result.c',
  'table.c',
)
