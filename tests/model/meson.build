library_tests += ['model/apply']
