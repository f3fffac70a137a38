lib_sources += files(
  'linked.c',
  'score.c',
  'testsrc.c',
)
operations += ['test_src', 'scorer']
