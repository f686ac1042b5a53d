# Beyond the thesis: its comparison under cross-validation, with equal evaluations for every miner.

# Five tables have duplicates. `group: none` splits them row by row, as for docs/thesis-study.md.
datasets: [balance, basketball, bolts, {path: coil2000, group: none}, house16h, ionosphere,
           {path: letter, group: none}, magic, {path: movement_libras, group: none}, optdigits,
           penbased, pollution, quake, satimage, {path: segment, group: none}, sonar,
           {path: spambase, group: none}, spectfheart, stock, stulong, texture, thyroid, vehicle,
           vowel, wdbc, wine]
algorithms: [qar-cip-nsga2, nsga2, mopnar, nigar,
             earmga, gar, genar, alatasetal, modenar, moea-ghosh, armmga, random]
seeds: 2
folds: 5
budget: {evaluations: 50000}
top: 10
stats:
  measures: [test_information, hypervolume, test_hypervolume, netconf, test_netconf,
             test_certainty_factor]
