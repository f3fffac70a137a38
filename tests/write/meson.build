library_tests += ['write/number', 'write/write']
