mpi = dependency('mpi', language: 'c', required: get_option('mpi'), kwargs: system)
if mpi.found()
  transport = shared_module(
    'nmc-mpi',
    'transport.c',
    dependencies: [nmc_dep, mpi],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: get_option('libdir') / 'nmc',
    install_rpath: '$ORIGIN/..',
  )
endif
