# The default study on your own text. Every key: config/README.md in the project's repository.
version: 2
study: mine               # results go to results/mine/
corpora:
  - name: mine
    path: data            # a file, folder or glob: text, JSON, CSV, Parquet, Arrow or FASTA
    text_column: text     # ignored for plain text
    encoding: utf-8
grid:
  seeds: [0, 1, 2]        # more seeds resolve smaller gaps
