lib_sources += files('apply.c', 'match.c', 'parse.c', 'replicate.c', 'transform.c')
operations += ['apply']
