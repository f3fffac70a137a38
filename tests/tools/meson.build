pipeline_tests += ['tools/launcher']
