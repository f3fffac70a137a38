lib_sources += files(
  'delimited.c',
  'dot.c',
  'file.c',
  'folder.c',
  'graphml.c',
  'json.c',
  'model.c',
  'output.c',
  'preview.c',
  'sheet.c',
  'summary.c',
  'write.c',
  'writers.c',
)
operations += ['format', 'write']
