pipeline_tests += ['api/method', 'api/values']

# Built only so that the strict warnings and the analyser see them.
static_library(
  'examples',
  '../../examples/c/network.c',
  '../../examples/main-loop/cohorts.c',
  '../../examples/plugin/differences.c',
  '../bench/routes.c',
  dependencies: nmcgst_dep,
  build_by_default: get_option('werror'),
)

if is_variable('python_dir')
  test(
    'api/python',
    python,
    args: ['-B', files('bindings.py')],
    env: test_env + {'PYTHONPATH': meson.project_build_root() / 'python'},
    depends: [launcher, plugins, typelibs],
    protocol: 'tap',
    timeout: 600,
  )
endif
