# NGEP against GAAA on the ASD data, 100 runs each, as in Huang, Yang, Li and Pan (2009).
#
# Both miners and the table are reconstructions, so the paper's figures are no target. GAAA cannot
# write an OR, and so finds only parts of the three planted rules. `qarmine stats` draws population
# diversity and online and offline performance by generation.

datasets: [asd]
algorithms: [ngep, gaaa]
seeds: 100
