lib_sources += files(
  'scan.c',
  'screen.c',
  'search.c',
)
