library_tests += ['read/binary', 'read/formats', 'read/limits']
portable_tests += ['read/large', 'read/text']

if hdf5_readers.length() > 0
  plugins += hdf5_readers
  pipeline_tests += 'read/anndata'
  test_dependencies += {'read/anndata': [hdf5, lzf]}
endif
# This loads a module, which needs the shared library.
if 'xlsx' in module_parts
  pipeline_tests += 'read/workbook'
  test_dependencies += {'read/workbook': libzip}
endif
