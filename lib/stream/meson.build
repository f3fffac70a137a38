lib_sources += files(
  'lines.c',
  'rows.c',
  'window.c',
)
operations += ['window']
