# Run time against the rows and the attributes of house16h.

datasets:
  - {name: house16h, row_shares: [0.2, 0.4, 0.6, 0.8], attribute_shares: [0.25, 0.5, 0.75]}
algorithms: [qar-cip-nsga2, mopnar, nigar,
             earmga, gar, genar, alatasetal, modenar, moea-ghosh, armmga, apriori, eclat]
seeds: 5
