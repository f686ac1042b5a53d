format: 1
name: quickstart
versions:
  qarmine: 0.1.0
  python: 3.11.7
  numpy: 2.4.6
  numba: 0.68.1
datasets:
- name: balance
  checksum: 9861337a198e345a
  rows: 625
  real: 4
  integer: 0
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 0
  test_checksum: null
- name: wine
  checksum: 6db3e7641fbfd914
  rows: 178
  real: 13
  integer: 0
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 0
  test_checksum: null
- name: wdbc
  checksum: e94ff855c12d455d
  rows: 569
  real: 30
  integer: 0
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 0
  test_checksum: null
- name: sonar
  checksum: d7385b1959cad94f
  rows: 208
  real: 60
  integer: 0
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 0
  test_checksum: null
- name: ionosphere
  checksum: f6f02fd37b66730f
  rows: 351
  real: 32
  integer: 1
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 0
  test_checksum: null
- name: vehicle
  checksum: 2e65724e1b873026
  rows: 846
  real: 0
  integer: 18
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 0
  test_checksum: null
- name: vowel
  checksum: 96f77a4593a86803
  rows: 990
  real: 10
  integer: 3
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 0
  test_checksum: null
- name: segment
  checksum: fe13a8c7abb15738
  rows: 2310
  real: 19
  integer: 0
  nominal: 1
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 0
  test_checksum: null
algorithms:
- label: qar-cip-nsga2
  name: qar-cip-nsga2
  revision: '1'
  reconstruction: false
  parameters:
    max_evaluations: 50000
    mutation_probability: 0.1
    amplitude_factor: 2.0
    population_size: 100
    n_objectives: 3
    restart_threshold: 5.0
  swept: []
- label: nsga2
  name: nsga2
  revision: '1'
  reconstruction: true
  parameters:
    max_evaluations: 50000
    mutation_probability: 0.1
    amplitude_factor: 2.0
    population_size: 100
    n_objectives: 3
  swept: []
- label: mopnar
  name: mopnar
  revision: '1'
  reconstruction: false
  parameters:
    max_evaluations: 50000
    mutation_probability: 0.1
    amplitude_factor: 2.0
    weight_divisions: 13
    neighborhood_size: 10
    neighborhood_probability: 0.9
    max_replacements: 2
    restart_threshold: 5.0
  swept: []
- label: nigar
  name: nigar
  revision: '1'
  reconstruction: false
  parameters:
    max_evaluations: 100000
    mutation_probability: 0.1
    amplitude_factor: 3.0
    population_size: 100
    niche_threshold: 0.5
    quality_threshold: 0.85
    restart_threshold: 5.0
  swept: []
seeds:
- 1
- 2
- 3
- 4
- 5
stats:
  control: mopnar
  alpha: 0.05
holdout: null
timeout: null
snapshots:
- 5000
- 20000
- 50000
sources:
- path: balance
  name: balance
- path: wine
  name: wine
- path: wdbc
  name: wdbc
- path: sonar
  name: sonar
- path: ionosphere
  name: ionosphere
- path: vehicle
  name: vehicle
- path: vowel
  name: vowel
- path: segment
  name: segment
plugins: {}
