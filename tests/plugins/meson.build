pipeline_tests += ['plugins/element', 'plugins/stream']
# The stock tools cannot load a plugin that is built with AddressSanitizer.
if not get_option('b_sanitize').contains('address')
  pipeline_tests += 'plugins/stock'
endif
