# The launcher reads its commands from a copy in the build tree.
commands = [
  'apply',
  'cca',
  'contingency',
  'gaussian',
  'graphical',
  'graphical-paper',
  'maxcut',
  'modules',
  'network',
  'pairs',
  'scca',
  'solve',
  'watch',
]
foreach name : commands
  configure_file(
    input: name + '.pipeline',
    output: '@PLAINNAME@',
    copy: true,
    install_dir: pipeline_dir,
  )
endforeach
install_data('penguins.csv', 'README.md', install_dir: pipeline_dir)
