# The way from the installed package to the libraries is relative, so a prefix can move.
to_libraries = get_option('prefix') / get_option('libdir')
if not python_dir.startswith('/')
  to_libraries = '..'
  foreach _ : python_dir.split('/')
    to_libraries = to_libraries / '..'
  endforeach
  to_libraries = to_libraries / get_option('libdir')
endif
configure_file(
  input: '__init__.py',
  output: '@PLAINNAME@',
  configuration: {'libraries': to_libraries},
  install_dir: python_dir / 'nmc',
)
