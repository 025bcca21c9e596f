# A conda package of the wheel that scripts/package.sh makes, so that it gives the same results.
context:
  version: ${{ load_from_file("../../pyproject.toml").project.version }}

package:
  name: clustersim
  version: ${{ version }}

source:
  path: ../../build/packages
  use_gitignore: false

build:
  script: python -m pip install --no-deps --no-index --find-links . clustersim
  python:
    version_independent: true
    entry_points:
      - clustersim = _clustersim_program:main
  dynamic_linking:
    # The files find each other by relative paths already.
    binary_relocation: false

requirements:
  host:
    - python 3.12.*
    - python-abi3
    - pip
  run:
    - __glibc >=2.28
    - python >=3.12
    - numpy >=1.24

tests:
  - python:
      imports: [clustersim]
      pip_check: false
  - script: clustersim run dragonfly-72 small

about:
  summary: Discrete-event simulator of HPC clusters
  # Their notices are in the Python package, under share/doc.
  license: MIT AND LGPL-2.1-only AND MPL-2.0 AND Apache-2.0 AND BSD-3-Clause AND BSD-2-Clause AND BSL-1.0 AND Zlib AND bzip2-1.0.6 AND 0BSD
