lib_sources += files(
  'cell.c',
  'column.c',
  'edge-list.c',
  'grid.c',
  'gunzip.c',
  'npy.c',
  'read.c',
  'records.c',
  'source.c',
  'text-table.c',
  'transpose.c',
)
operations += ['read', 'parse']
