library_tests += ['read/binary', 'read/formats', 'read/limits']
portable_tests += ['read/large', 'read/text']

# These load a module, which needs the shared library.
foreach name, module : {'read/anndata': 'hdf5', 'read/workbook': 'xlsx'}
  if module in module_parts
    pipeline_tests += name
    test_dependencies += {name: module_parts[module]['dependencies']}
  endif
endforeach
