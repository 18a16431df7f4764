# After Papadopoulos, Wenger and Hongler, "Arrows of Time for Large Language Models"
# (arXiv 2401.17505): their sizes, contexts, languages and vocabulary. The cells are crossed, so
# effects.csv has the direction effect, and beside it `token-reversal`, which is their protocol.
# The amount of text, the steps, heads, rates and seeds are ours, and there is no dropout.
# Download the CC-100 files from data.statmt.org/cc-100 into data/cc-100/, and run `plan` first.
version: 2
study: arrows-of-time
corpora:
  - &cc100
    name: english
    path: data/cc-100/en.txt.xz
    documents: paragraph
    max_mb: 10000
    credit: CC-100, by Conneau et al. (2020) and Wenzek et al. (2020).
  - {<<: *cc100, name: french, path: data/cc-100/fr.txt.xz}
  - {<<: *cc100, name: german, path: data/cc-100/de.txt.xz}
  - {<<: *cc100, name: finnish, path: data/cc-100/fi.txt.xz}
  - {<<: *cc100, name: greek, path: data/cc-100/el.txt.xz}
  - {<<: *cc100, name: indonesian, path: data/cc-100/id.txt.xz}
  - {<<: *cc100, name: turkish, path: data/cc-100/tr.txt.xz}
  - {<<: *cc100, name: vietnamese, path: data/cc-100/vi.txt.xz}
split: {validation: 0.001, test: 0.002}
tokenizer: {vocab_size: 50257, training_mb: 200}
sizes:
  gpt-3x48: {layers: 3, width: 48, heads: 3, recipe: gpt2}
  gpt-4x128: {layers: 4, width: 128, heads: 4, recipe: gpt2}
  gpt-6x192: {layers: 6, width: 192, heads: 6, recipe: gpt2}
  gpt-10x380: {layers: 10, width: 380, heads: 10, recipe: gpt2}
  gpt-12x768: {layers: 12, width: 768, heads: 12, recipe: gpt2}
  gpt-24x1024: {layers: 24, width: 1024, heads: 16, recipe: gpt2}
grid:
  sizes: [gpt-24x1024]
  positions: [learned]
  contexts: [256]
  seeds: [0, 1, 2]
sweeps:
  - corpora: [english, french]
    sizes: [gpt-3x48, gpt-4x128, gpt-6x192, gpt-10x380, gpt-12x768]
  - corpora: [english, french]
    sizes: [gpt-10x380]
    contexts: [16, 32, 64, 128, 256, 512]
# The rates of the nested schedule were compared only up to 3,200 steps.
training: {steps: 80000, batch_size: 96, schedule: fitted, device: gpu, threads: 2}
evaluation: {points: 20, validation_windows: 1024, test_windows: 8192}
kgrams: {max_mb: 64}
