launcher = executable(
  'nmc',
  files(
    'command.c',
    'console.c',
    'inspect.c',
    'main.c',
    'paths.c',
    'pipeline-file.c',
    'runner.c',
  ),
  dependencies: nmcgst_dep,
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)
