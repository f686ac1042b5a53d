# Beyond the thesis: do the rules hold on rows that the miner has not seen?

datasets: [balance, basketball, bolts, coil2000, house16h, ionosphere, letter, magic,
           movement_libras, optdigits, penbased, pollution, quake, satimage, segment, sonar,
           spambase, spectfheart, stock, stulong, texture, thyroid, vehicle, vowel, wdbc, wine]
algorithms: [sieve, qar-cip-nsga2, nsga2, mopnar, nigar,
             earmga, gar, genar, alatasetal, modenar, moea-ghosh, armmga, random]
seeds: 5
holdout: 0.3
stats: {control: sieve}
