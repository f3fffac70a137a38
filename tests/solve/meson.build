library_tests += ['solve/solve']
portable_tests += ['solve/relevance']
