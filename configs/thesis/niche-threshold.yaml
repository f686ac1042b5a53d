# How NIGAR's results follow its niche threshold, with the quality threshold at 0.85.

datasets: [balance, basketball, bolts, coil2000, house16h, ionosphere, letter, magic,
           movement_libras, optdigits, penbased, pollution, quake, satimage, segment, sonar,
           spambase, spectfheart, stock, stulong, texture, thyroid, vehicle, vowel, wdbc, wine]
algorithms:
  - {name: nigar, sweep: {niche_threshold: [0.3, 0.4, 0.5, 0.6, 0.7]}}
seeds: 5
stats: {control: "nigar[niche_threshold=0.5]"}
