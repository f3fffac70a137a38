library_tests += ['core/distribution', 'core/operation', 'core/sort']
