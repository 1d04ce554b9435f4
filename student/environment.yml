name: goodfit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  # pyproject.toml says what the library needs.
  - pip:
      - --editable .[lab]
