# A small study of your own text: one setting, in a few minutes on two cores.
# Every key is in config/README.md of the project. Finished runs are kept when you edit this file.
version: 2
study: mine               # results go to results/mine/
corpora:
  - name: mine
    path: data            # a file, folder or glob: text, JSON, CSV, Parquet, Arrow or FASTA
    text_column: text     # ignored for plain text
    encoding: utf-8
  # Does the gap need word order? Add the same text with its words shuffled:
  # - {name: shuffled, path: data, surrogate: words}
grid:
  pairings: [crossed]     # four runs for each seed, which tell direction from the tokenizer
  sizes: [tiny]           # does a larger model agree? Add `small`.
  positions: [rotary]
  seeds: [0, 1, 2, 3, 4, 5, 6, 7]    # more narrow the interval
  # steps: [300, 1200]    # is the gap still moving?
sweeps: []
# Before you publish, remove these two lines. The controls then show that known gaps are found.
controls: {corpora: []}
null_cells: 0
# Next, the target `corpora` shows what is read, and `plan` how long the study will take.
