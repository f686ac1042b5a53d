# An experiment: every algorithm runs on every dataset, once for each seed.

name: NAME

datasets:
  - wine                    # a name from `qarmine datasets list`
  - balance
  - sonar
  - vehicle
  - ionosphere
  - wdbc
  # - data/*.csv            # your own files, relative to this one
  # - {path: plant.csv, name: plant, drop: [id], target: fault}

algorithms:                 # `qarmine algorithms` lists them, with their parameters
  - mopnar
  - nigar
  - random
  # - {name: nigar, sweep: {niche_threshold: [0.3, 0.5]}}
  # - {name: qar-cip-nsga2, label: long, max_evaluations: 100000}
  # - my_miner.py           # your own miner

seeds: 5                    # 1 to 5, or a list
# holdout: 0.3              # also measure the rules on rows kept from the search
# timeout: 600              # seconds a run

stats:
  control: mopnar           # the algorithm that the others are tested against
  alpha: 0.05
