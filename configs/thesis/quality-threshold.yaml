# How NIGAR's results follow its quality threshold, with the niche threshold at 0.5.

datasets: [balance, basketball, bolts, coil2000, house16h, ionosphere, letter, magic,
           movement_libras, optdigits, penbased, pollution, quake, satimage, segment, sonar,
           spambase, spectfheart, stock, stulong, texture, thyroid, vehicle, vowel, wdbc, wine]
algorithms:
  - {name: nigar, sweep: {quality_threshold: [0.75, 0.8, 0.85, 0.9, 0.95]}}
seeds: 5
stats: {control: "nigar[quality_threshold=0.85]"}
