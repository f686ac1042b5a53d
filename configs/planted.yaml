# Who recovers planted rules? `python benchmarks/planted_rules.py results/planted` sums it up.

datasets:
  - planted: {noise: [0, 0.1, 0.3], seed: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}
algorithms: [sieve, qar-cip-nsga2, nsga2, mopnar, nigar,
             earmga, gar, genar, alatasetal, modenar, moea-ghosh, armmga, random]
seeds: 2
holdout: 0.3
budget: {evaluations: 50000}
