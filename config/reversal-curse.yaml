# One experiment alone. Its settings are under `reversal_curse` in config.yaml.
study: reversal-curse
experiments: [reversal-curse]
