format: 1
name: holdout
versions:
  qarmine: 0.1.0
  python: 3.11.7
  numpy: 2.4.6
  numba: 0.68.1
datasets:
- name: plain
  checksum: 548d149233b103f9
  rows: 42
  real: 3
  integer: 0
  nominal: 0
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 18
  test_checksum: 1a45b3c16a7862b1
  blanks: null
  fold_of: null
  fold: null
  group: null
  fingerprint:
    columns: 8b7bff6e4f868e02
    rows: 538823523393ab9a
    repeated_share: 0.0
    sample: 03213ef6053eeebc12f47e65175ed8f5175fb0cc1fe7ee632d8aa3623249694b32c9301533c49059395accac3f5848994077aefa4774d7d6537c6a8d5399db7756c3a07857061038575ce65a5fcd7b4c6728f91a67e08ef868536b426fd8c47d7521a06177934b6a7854157379e5d9077bd785e17e6090e38072b8908305b857874f01c296df7cf7983f4bcfa0684ee2a1fe01c4a243e689afae113db08bc6a5b7b8bd0cbf0af5b6cacb595ecb9fb5b5cf38a059d29e3449d31643b8de558ee4e03f6412e11324aae5a50271e83c8d27ea1fed75ec801b44efa2bea6f556a2b9f7fd2e78f985d05afc4f35affe492a16
  has_test_file: false
- name: twice
  checksum: e58e7f8cb433060b
  rows: 56
  real: 3
  integer: 0
  nominal: 0
  missing: 0
  share_of: null
  row_share: 1.0
  attribute_share: 1.0
  target: null
  test_rows: 24
  test_checksum: 85249af56a12da06
  blanks: null
  fold_of: null
  fold: null
  group: null
  fingerprint:
    columns: 8b7bff6e4f868e02
    rows: 32b7693d480d0d0c
    repeated_share: 1.0
    sample: 0122f41f15b47064239f60112966467331f49cc640e7adee46337fdb4d2b3d6e513ceeb953b31ba055e9aab85714eb145a87de1a5cca21295ec91464628fd0a9672559e7683c4fc46b8a8eec72bc43097431970c798a513181d97dd281f572d288235dbc882a6dae92ec40d0ae6fa049b0e2d08fb50d1977c6a640a8da859760df11be6be1c97637e831c42ced7de26cef3f1b55f3c392a3f503d509fe1ffbc4
  has_test_file: false
algorithms:
- label: random
  name: random
  revision: '1'
  reconstruction: false
  parameters:
    max_evaluations: 200
    n_rules: 50
    max_antecedent: 3
    min_support: 0.05
  swept: []
  budget: null
  ranks_rules: false
  citation: ''
seeds:
- 1
stats:
  control: null
  alpha: 0.05
  objectives: null
  measures: []
  rope: {}
  functions: null
holdout: 0.3
folds: null
budget: null
top: null
timeout: null
snapshots: []
columns:
- dataset
- algorithm
- seed
- status
- seconds
- evaluations
- digest
- rules
- support
- confidence
- lift
- conviction
- certainty_factor
- netconf
- yules_q
- length
- coverage
- diversity
- finite_conviction
- infinite_conviction_share
- tiny_share
- diversity_sample
- test_support
- test_confidence
- test_lift
- test_conviction
- test_certainty_factor
- test_netconf
- test_yules_q
- test_coverage
- tautologies
- run
- message
sources:
- path: ../../plain.csv
  name: plain
- path: ../../twice.csv
  name: twice
plugins: {}
