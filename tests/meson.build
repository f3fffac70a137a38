gst_check = dependency('gstreamer-check-1.0', kwargs: system)

test_env = {
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_DEBUG': 'fatal-criticals',
  'G_SLICE': 'always-malloc',
  'GST_PLUGIN_PATH': meson.project_build_root() / 'plugins',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'GST_REGISTRY_FORK': 'no',
  'LC_ALL': 'C.UTF-8',
  'NMC_TEST_LAUNCHER': launcher.full_path(),
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

support = static_library(
  'support',
  files('support/process.c', 'support/support.c'),
  dependencies: nmc_dep.partial_dependency(includes: true, compile_args: true),
  build_by_default: false,
)

# Each folder adds its programs, as paths from here without the extension. A library test may call
# functions that libnmc does not export; a portable one also runs with the SIMD kernels masked.
library_tests = []
portable_tests = []
pipeline_tests = []
test_dependencies = {} # more for a program that needs them, by its path
subdir('core')
subdir('kernels')
subdir('read')
subdir('write')
subdir('prepare')
subdir('pair')
subdir('scan')
subdir('solve')
subdir('model')
subdir('gaussian')
subdir('cca')
subdir('modules')
subdir('report')
subdir('api')
subdir('plugins')
subdir('tools')
subdir('bench')

foreach name : library_tests + portable_tests + pipeline_tests
  program = executable(
    'test-' + name.underscorify(),
    name + '.c',
    link_with: support,
    dependencies: [
      name in pipeline_tests ? [nmcgst_dep, gst_check, common_dependencies] : nmc_internal_dep,
      test_dependencies.get(name, []),
    ],
    build_by_default: false,
  )
  test(name, program, env: test_env, depends: [launcher, plugins, get_variable('transport', [])], protocol: 'tap', timeout: 600)
  if name in portable_tests
    test(
      name + '-portable',
      program,
      env: test_env + {'NMC_SIMD': 'portable'},
      protocol: 'tap',
      timeout: 600,
    )
  endif
endforeach

subdir('fuzz')
