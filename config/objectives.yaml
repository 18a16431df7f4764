# One experiment alone. Its settings are under `objectives` in config.yaml.
version: 2
study: objectives
experiments: [objectives]
sizes:  # the recipe for which its budgets were chosen
  tiny: {recipe: modern}
  control: {recipe: modern}
