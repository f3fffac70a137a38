foreach name, flags : kernel_flags
  executable(
    'kernels-' + name,
    'kernels.c',
    c_args: flags + ['-ffp-contract=fast'],
    dependencies: nmc_internal_dep,
    build_by_default: false,
  )
endforeach
