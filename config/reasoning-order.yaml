# One experiment alone. Its settings are under `reasoning_order` in config.yaml.
study: reasoning-order
experiments: [reasoning-order]
