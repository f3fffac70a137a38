configure_file(
  output: 'nmc-operation-list.h',
  configuration: {'NMC_FOR_EACH_OPERATION(X)': 'X(' + ') X('.join(operations) + ')'},
  install_dir: header_dir,
)
