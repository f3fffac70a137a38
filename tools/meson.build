launcher = executable(
  'nmc',
  files(
    'address-space.c',
    'command.c',
    'console.c',
    'inspect.c',
    'main.c',
    'plugins.c',
    'ranks.c',
    'runner.c',
  ),
  dependencies: [nmcgst_dep, openblas, cc.find_library('dl')],
  install: true,
  build_rpath: '$ORIGIN/mpi',
  install_rpath: '$ORIGIN/../@0@:$ORIGIN/../@0@/nmc'.format(get_option('libdir')),
)
subdir('mpi')
