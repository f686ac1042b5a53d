# Do the archive and the restarts help? QAR-CIP-NSGA-II against plain NSGA-II.

datasets: [balance, basketball, bolts, coil2000, house16h, ionosphere, letter, magic,
           movement_libras, optdigits, penbased, pollution, quake, satimage, segment, sonar,
           spambase, spectfheart, stock, stulong, texture, thyroid, vehicle, vowel, wdbc, wine]
algorithms: [qar-cip-nsga2, nsga2]
seeds: 5
snapshots: [1000, 10000, 25000, 50000]
stats: {control: qar-cip-nsga2}
