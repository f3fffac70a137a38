library_tests += ['scan/shards', 'scan/team']
