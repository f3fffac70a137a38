lib_sources += files('cohort.c', 'columns.c', 'cox.c', 'curves.c', 'samples.c', 'survival.c')
operations += ['survival']
