# igraph is under the GPL, so only this plugin links it. Version 1 changes Leiden's arguments.
igraph = dependency('igraph', version: ['>= 0.10', '< 1'], required: get_option('igraph'), kwargs: system)
if igraph.found()
  plugin_parts += {'nmcigraph': {'sources': files('leiden.c', 'plugin.c'), 'dependencies': [igraph]}}
endif
