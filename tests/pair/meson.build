library_tests += [
  'pair/calibration',
  'pair/contingency',
  'pair/discretize',
  'pair/law',
  'pair/ranking',
  'pair/resample',
]
portable_tests += ['pair/pairs', 'pair/properties']
