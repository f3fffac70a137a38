library_tests += ['gaussian/gaussian', 'gaussian/graphical', 'gaussian/simulate']
portable_tests += ['gaussian/lasso', 'gaussian/maxcut', 'gaussian/relaxation']
pipeline_tests += ['gaussian/commands']
