# Two plug-ins beside the built-in floor and MOPNAR. The second needs `pip install niaarm`.

datasets: [wine, vehicle]
algorithms:
  - pairs.py
  - {name: niaarm_de.py, max_evaluations: 2000}
  - {name: random, max_evaluations: 2000}
  - {name: mopnar, max_evaluations: 2000}
seeds: 3
