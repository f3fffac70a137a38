portable_tests += ['gaussian/relaxation']
