lib_sources += files(
  'catalog.c',
  'method.c',
  'plan.c',
  'property.c',
  'recipe.c',
  'values.c',
)
