library_tests += ['core/operation', 'core/sort']
