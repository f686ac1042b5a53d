# The three proposals against the evolutionary miners. `make thesis` also reports on each proposal
# alone with the seven rivals, as its control.

datasets: [balance, basketball, bolts, coil2000, house16h, ionosphere, letter, magic,
           movement_libras, optdigits, penbased, pollution, quake, satimage, segment, sonar,
           spambase, spectfheart, stock, stulong, texture, thyroid, vehicle, vowel, wdbc, wine]
algorithms: [qar-cip-nsga2, mopnar, nigar,
             earmga, gar, genar, alatasetal, modenar, moea-ghosh, armmga]
seeds: 5
