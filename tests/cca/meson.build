library_tests += ['cca/classical', 'cca/held-out', 'cca/kernels', 'cca/structured']
portable_tests += ['cca/sparse']
pipeline_tests += ['cca/commands']
