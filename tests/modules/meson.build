library_tests += ['modules/clinical', 'modules/enrich', 'modules/search', 'modules/survival']
if igraph.found()
  pipeline_tests += ['modules/command']
  test_dependencies += {'modules/command': [igraph]}
endif
