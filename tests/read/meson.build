library_tests += ['read/binary', 'read/text']
