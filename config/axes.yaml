# Budget, vocabulary and learning rate in one study: twelve cells in one gaps.csv.
version: 2
study: axes
grid:
  sizes: [tiny]
  positions: [rotary]
  seeds: [0, 1, 2]
  steps: [200, 800]
  vocab_sizes: [512, 2048]
  settings:
    training.learning_rate_scale: [0.5, 1, 2]
sweeps: []
