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

library_tests = [
  'core/operation',
  'core/sort',
  'correlation/discretize',
  'correlation/law',
  'correlation/pairs',
  'correlation/relevance',
  'correlation/solve',
  'io/binary',
  'io/number',
  'io/text',
  'io/write',
  'kernels/dense',
  'kernels/screen',
]
pipeline_tests = ['plugins/element', 'tools/launcher']
# The stock tools cannot load a plugin that is built with AddressSanitizer.
if not get_option('b_sanitize').contains('address')
  pipeline_tests += 'plugins/stock'
endif

foreach name : library_tests + pipeline_tests
  program = executable(
    'test-' + name.underscorify(),
    name + '.c',
    link_with: support,
    dependencies: name in library_tests ? nmc_internal_dep : [nmcgst_dep, gst_check, json_glib, libm],
    build_by_default: false,
  )
  test(name, program, env: test_env, depends: [launcher, plugin], protocol: 'tap', timeout: 600)
  if name in ['correlation/pairs', 'correlation/relevance']
    test(
      name + '-portable',
      program,
      env: test_env + {'NMC_SIMD': 'portable'},
      protocol: 'tap',
      timeout: 600,
    )
  endif
endforeach
