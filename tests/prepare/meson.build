library_tests += ['prepare/adjust', 'prepare/select']
