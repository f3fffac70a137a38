# Every build replays the corpus. With -fsanitize=fuzzer-no-link, as ./run sets, it also searches.
fuzz_sources = [files('targets.c')]
fuzz_dependencies = [nmc_internal_dep]
if 'xlsx' in module_parts
  fuzz_sources += [files('workbook.c'), module_parts['xlsx']['sources']]
  fuzz_dependencies += module_parts['xlsx']['dependencies']
endif
fuzz_targets = static_library(
  'fuzz-targets',
  fuzz_sources,
  dependencies: fuzz_dependencies,
  build_by_default: false,
)
replay = executable(
  'replay',
  'replay.c',
  link_whole: fuzz_targets,
  dependencies: fuzz_dependencies,
  build_by_default: false,
)
test('fuzz/corpus', replay, env: test_env, protocol: 'tap', timeout: 600)

executable(
  'fuzzer',
  'fuzzer.c',
  link_whole: fuzz_targets,
  link_args: '-fsanitize=fuzzer',
  dependencies: fuzz_dependencies,
  build_by_default: false,
)
