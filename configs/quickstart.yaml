# The thesis's three miners and the ablation of the first, on the datasets that ship with qarmine.

datasets: [balance, wine, wdbc, sonar, ionosphere, vehicle, vowel, segment]
algorithms: [qar-cip-nsga2, nsga2, mopnar, nigar]
seeds: 5
holdout: 0.3
budget: {evaluations: 50000}
snapshots: [2000, 5000, 20000, 50000]  # evaluations at which to keep the rules, for the Pareto fronts
stats: {control: mopnar, alpha: 0.05}
