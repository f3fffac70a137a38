plugin_parts += {
  'nmcreport': {'sources': files('plugin.c', 'report.c'), 'dependencies': [libm]},
}
