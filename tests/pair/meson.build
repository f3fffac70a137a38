library_tests += ['pair/discretize', 'pair/law']
portable_tests += ['pair/pairs']
