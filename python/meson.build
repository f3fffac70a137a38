python = find_program('/usr/bin/python3', 'python3', required: introspection)
if not (has_introspection and python.found())
  subdir_done()
endif

python_dir = get_option('python_dir')
if python_dir == ''
  python_dir = run_command(python, 'folder.py', get_option('prefix'), check: true).stdout().strip()
endif
subdir('nmc')
subdir('gi/overrides')
meson.add_devenv({'PYTHONPATH': meson.current_build_dir()})
