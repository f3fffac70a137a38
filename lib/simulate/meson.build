lib_sources += files(
  'testsrc.c',
)
operations += ['test_src']
