report_sources = files(
  'draw/figure.c',
  'draw/files.c',
  'draw/plot.c',
  'draw/scale.c',
  'draw/svg.c',
  'draw/words.c',
  'network/forces.c',
  'network/index.c',
  'network/layout.c',
  'network/network.c',
  'network/sketch.c',
  'page/lookup.c',
  'page/page.c',
  'page/table.c',
  'plugin.c',
  'report.c',
  'sections/bounds.c',
  'sections/cca.c',
  'sections/contingency.c',
  'sections/curves.c',
  'sections/edges.c',
  'sections/hermite.c',
  'sections/modules.c',
  'sections/network.c',
  'sections/overview.c',
  'sections/path.c',
  'sections/pipeline.c',
  'sections/record.c',
  'sections/replication.c',
  'sections/scatter.c',
  'sections/survival.c',
)
report_assets = import('gnome').compile_resources(
  'assets',
  'page/assets.xml',
  source_dir: 'page',
  c_name: 'nmc_report',
)
plugin_parts += {
  'nmcreport': {'sources': [report_sources, report_assets], 'dependencies': [gmodule]},
}

# The page and SVG files need neither Cairo nor Pango. PNG and PDF files do.
pangocairo = dependency('pangocairo', required: get_option('report'), kwargs: system)
if pangocairo.found()
  module_parts += {
    'nmc-figures': {'sources': files('draw/paint.c'), 'dependencies': [gmodule, pangocairo]},
  }
endif
