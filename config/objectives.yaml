# One experiment alone. Its settings are under `objectives` in config.yaml.
study: objectives
experiments: [objectives]
