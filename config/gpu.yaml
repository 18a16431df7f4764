# For one GPU, and some hours. Run it with `--resources gpu=1`, so that jobs take turns on the card.
version: 2
study: gpu
corpora:
  - name: fineweb-edu
    dataset: HuggingFaceFW/fineweb-edu
    config: sample-10BT
    max_mb: 1500
    credit: FineWeb-Edu, by Lozhkov, Ben Allal, von Werra and Wolf. ODC-By 1.0.
split: {validation: 0.005, test: 0.01}
tokenizer: {vocab_size: 16383, training_mb: 64}
sizes:  # `shift` has not been tried at these
  medium: {layers: 6, width: 384, heads: 6, recipe: modern}
  large: {layers: 12, width: 768, heads: 12, recipe: modern}
grid:
  sizes: [medium]
  positions: [rotary, learned, alibi]
  contexts: [512]
  seeds: [0, 1, 2, 3, 4]
sweeps:
  - sizes: [large]
  - contexts: [32, 128]
# The rates of the nested schedule were compared only up to 3,200 steps.
training: {steps: 12000, batch_size: 32, schedule: fitted, device: gpu, threads: 2}
evaluation: {points: 12, validation_windows: 512, test_windows: 4096}
kgrams: {max_mb: 64}
