# How much the rules of each miner differ from each other, on stock.

datasets: [stock]
algorithms: [nigar, qar-cip-nsga2, mopnar,
             earmga, gar, genar, alatasetal, modenar, moea-ghosh, armmga, apriori, eclat]
seeds: 5
