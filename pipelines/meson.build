# The launcher reads its commands from a copy in the build tree.
foreach name : ['network', 'pairs', 'solve']
  configure_file(
    input: name + '.pipeline',
    output: '@PLAINNAME@',
    copy: true,
    install_dir: pipeline_dir,
  )
endforeach
install_data('penguins.csv', 'README.md', install_dir: pipeline_dir)
