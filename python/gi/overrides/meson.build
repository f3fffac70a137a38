configure_file(
  input: 'Nmc.py',
  output: '@PLAINNAME@',
  copy: true,
  install_dir: python_dir / 'gi' / 'overrides',
)
