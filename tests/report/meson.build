pipeline_tests += ['report/browser', 'report/commands', 'report/results']
