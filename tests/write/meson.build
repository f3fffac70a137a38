library_tests += ['write/faults', 'write/number', 'write/write']
pipeline_tests += ['write/pipes']
