library_tests += ['solve/partition', 'solve/solve', 'solve/theory']
portable_tests += ['solve/relevance']
