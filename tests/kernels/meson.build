library_tests += ['kernels/dense', 'kernels/screen']
