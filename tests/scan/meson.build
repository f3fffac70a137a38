library_tests += ['scan/shards', 'scan/team']
# MPI's libraries leak, which LeakSanitizer would put down to the launcher.
if mpi.found() and not get_option('b_sanitize').contains('address')
  pipeline_tests += 'scan/mpi'
endif
