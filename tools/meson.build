launcher = executable(
  'nmc',
  files(
    'command.c',
    'console.c',
    'inspect.c',
    'main.c',
    'plugins.c',
    'runner.c',
  ),
  dependencies: [nmcgst_dep, openblas],
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)
