# libnmc turns to these only for a file that needs one, so no other run pays for loading its libraries.
hdf5 = dependency('hdf5', language: 'c', required: get_option('hdf5'), kwargs: system)
lzf = dependency('liblzf', required: get_option('hdf5'), kwargs: system)
libzip = dependency('libzip', required: get_option('xlsx'), kwargs: system)
expat = dependency('expat', required: get_option('xlsx'), kwargs: system)

hdf5_readers = []
if hdf5.found() and lzf.found()
  hdf5_readers += executable(
    'read-hdf5',
    files('hdf5/array.c', 'hdf5/frame.c', 'hdf5/main.c', 'hdf5/matrix.c'),
    dependencies: [nmc_dep, libm, hdf5, lzf],
    install: true,
    install_dir: get_option('libdir') / 'nmc' / 'formats',
    install_rpath: '$ORIGIN/../..',
  )
endif
if libzip.found() and expat.found()
  module_parts += {
    'xlsx': {
      'sources': files('xlsx/module.c', 'xlsx/package.c', 'xlsx/sheet.c', 'xlsx/workbook.c'),
      'dependencies': [libzip, expat],
    },
  }
endif
