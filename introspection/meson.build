# The scanner runs a program that links the library, which a sanitised one does not allow.
introspection = get_option('introspection').require(get_option('b_sanitize') == 'none')
has_introspection = (
  find_program('g-ir-scanner', required: introspection).found()
  and dependency('gobject-introspection-1.0', required: introspection).found()
)
if not has_introspection
  subdir_done()
endif

gnome = import('gnome')
documented = files('../lib/api/catalog.c', '../lib/operations.c', '../lib/operations.h')
foreach folder, names : public_headers
  foreach name : names
    foreach extension : name == 'api' ? [] : ['.h', '.c']
      documented += files('../lib' / folder / name + extension)
    endforeach
  endforeach
endforeach

scanning = {'nsversion': '1.0', 'install': true, 'fatal_warnings': get_option('werror')}
nmc_gir = gnome.generate_gir(
  libnmc,
  sources: documented,
  namespace: 'Nmc',
  includes: 'Gio-2.0',
  header: 'nmc/nmc.h',
  export_packages: 'nmc-1.0',
  extra_args: '--quiet',
  kwargs: scanning,
)
nmcgst_gir = gnome.generate_gir(
  libnmcgst,
  sources: [nmcgst_headers, nmcgst_sources],
  namespace: 'NmcGst',
  symbol_prefix: 'nmc_gst',
  includes: [nmc_gir[0], 'Gst-1.0'],
  header: 'nmc/nmc-gst.h',
  export_packages: 'nmcgst-1.0',
  dependencies: nmcgst_dep,
  extra_args: [
    '--quiet',
    '--add-init-section=void gst_init(int *, char ***); g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE); gst_init(NULL, NULL);',
  ],
  kwargs: scanning,
)
typelibs = [nmc_gir[1], nmcgst_gir[1]]

docgen = find_program('gi-docgen', required: get_option('docs'))
foreach name, gir : docgen.found() ? {'nmc': nmc_gir[0], 'nmcgst': nmcgst_gir[0]} : {}
  custom_target(
    input: [name + '.toml', gir],
    output: name + '-1.0',
    command: [
      docgen,
      'generate',
      '--quiet',
      get_option('werror') ? '--fatal-warnings' : [],
      '--no-namespace-dir',
      '--add-include-path=' + meson.current_build_dir(),
      '--config=@INPUT0@',
      '--output-dir=@OUTPUT@',
      '@INPUT1@',
    ],
    install: true,
    install_dir: get_option('datadir') / 'doc',
  )
endforeach
