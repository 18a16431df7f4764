channels: [conda-forge]
dependencies:
  - python=3.11
  - pyarrow=25.0.0
  - pydantic=2.14.1
