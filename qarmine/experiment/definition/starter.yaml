# An experiment: every algorithm runs on every dataset, once for each seed.

name: NAME

datasets:
  - wine                    # a name from `qarmine datasets list`
  - balance
  - sonar
  - vehicle
  - ionosphere
  - wdbc
  - segment                 # three algorithms need seven datasets for a test
  # - data/*.csv            # your own files, relative to this one
  # - {path: plant.csv, name: plant, drop: [id], target: fault}
  # - {planted: {noise: 0.2}}   # a table whose rules are known

algorithms:                 # `qarmine algorithms` lists them, with their parameters
  - mopnar
  - nigar
  - random
  # - {name: nigar, sweep: {niche_threshold: [0.3, 0.5]}}
  # - {name: qar-cip-nsga2, label: large, population_size: 200}
  # - my_miner.py           # your own miner

seeds: 5                    # 1 to 5, or a list
holdout: 0.3                # rows kept from the search, to measure the rules on; or folds: 5
budget: {evaluations: 50000}   # the same for every miner; or {seconds: 2}
# tune: [vowel]             # settle each sweep on other datasets
# top: 10                   # also compare each run's ten best rules
# timeout: 600              # seconds a run

stats:
  control: mopnar           # the algorithm that the others are tested against
  alpha: 0.05
