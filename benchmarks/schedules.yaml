# What one rate for every budget costs. docs/method.md gives the result.
study: schedules
sizes:
  small: {recipe: modern}
grid:
  pairings: [exact]
  sizes: [small]
  positions: [rotary]
  steps: [200, 400, 800, 1600, 3200]
  seeds: [0, 1]
  settings:
    training.schedule: [fitted, nested]
sweeps: []
null_cells: 0
controls: {corpora: []}
evaluation: {points: 1, validation_windows: 2048}
