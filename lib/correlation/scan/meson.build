lib_sources += files(
  'fingerprint.c',
  'scan.c',
  'screen.c',
  'search.c',
  'shard.c',
)
operations += ['shard']
