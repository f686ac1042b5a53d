datasets: [plain.csv, twice.csv]
algorithms: [{name: random, max_evaluations: 200}]
seeds: 1
folds: 2
