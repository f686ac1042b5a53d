# Beyond the thesis: do the rules hold on rows that the miner has not seen?

# Five tables have duplicates. `group: none` splits them row by row, as for docs/thesis-study.md.
datasets: [balance, basketball, bolts, {path: coil2000, group: none}, house16h, ionosphere,
           {path: letter, group: none}, magic, {path: movement_libras, group: none}, optdigits,
           penbased, pollution, quake, satimage, {path: segment, group: none}, sonar,
           {path: spambase, group: none}, spectfheart, stock, stulong, texture, thyroid, vehicle,
           vowel, wdbc, wine]
algorithms: [sieve, qar-cip-nsga2, nsga2, mopnar, nigar,
             earmga, gar, genar, alatasetal, modenar, moea-ghosh, armmga, random]
seeds: 5
holdout: 0.3
stats: {control: sieve}
