# The 2×64 cell on sotu alone, by the fastest route to its gap. See docs/performance.md.
version: 2
study: headline
grid:
  sizes: [small]
  positions: [rotary]
  contexts: [64]
  seeds: [0, 1, 2, 3, 4, 5, 6, 7]
sweeps: []
null_cells: 0
controls: {corpora: []}
# Enough for the recipe `shift` to reach the loss that `modern` has after 800.
training: {steps: 560}
evaluation: {points: 2, test_windows: 4096}
