# The data stages at scale. docs/performance.md gives the commands.
study: large
corpora:
  - {name: debian, path: results/debian.jsonl}
tokenizer: {vocab_size: 50000, training_mb: 32}
kgrams: {max_mb: 110}
