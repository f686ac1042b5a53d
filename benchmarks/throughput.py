"""Compare how many rules each miner evaluates in a second, on one core.

Desbordante's DES and NiaARM (`pip install desbordante niaarm`; each is optional) evolve other rules
towards other goals, so this compares only the rate at which a whole search gets through candidate
rules on the same table. Loading the table is not timed. The sieve does not count evaluations, so
its time is set against MOPNAR's.
"""

import time
from importlib.util import find_spec

import click
from harness import cores, data_dir_option, pin_to, print_header, print_row

import qarmine

OURS = ("mopnar", "qar-cip-nsga2", "nigar", "ngep", "gaaa", "quantminer", "gar-plus", "random")
POPULATION = 100


def typical_run(dataset: qarmine.Dataset, algorithm: str):
    """Give the run of median length among five seeds."""
    runs = [qarmine.mine(dataset, algorithm, seed=seed) for seed in range(1, 6)]
    return sorted(runs, key=lambda run: run.seconds)[2]


def desbordante_rate(dataset: qarmine.Dataset, n_evaluations: int = 20_000) -> float:
    import desbordante

    miner = desbordante.nar.algorithms.DES()
    miner.load_data(table=dataset.to_pandas())
    start = time.perf_counter()
    miner.execute(population_size=POPULATION, max_fitness_evaluations=n_evaluations)
    return n_evaluations / (time.perf_counter() - start)


def niaarm_rate(dataset: qarmine.Dataset, n_evaluations: int = 3000) -> float:
    import niaarm
    from niapy.algorithms.basic import DifferentialEvolution

    table = niaarm.Dataset(dataset.to_pandas())
    optimiser = DifferentialEvolution(population_size=POPULATION, seed=1)
    start = time.perf_counter()
    niaarm.get_rules(table, optimiser, ("support", "confidence"), max_evals=n_evaluations)
    return n_evaluations / (time.perf_counter() - start)


@click.command(help=__doc__)
@data_dir_option
def main(data_dir: str | None) -> None:
    pin_to(cores()[0])
    peers = {"desbordante": desbordante_rate, "niaarm": niaarm_rate}
    datasets = [
        qarmine.read_dataset(name, data_dir=data_dir) for name in ("stock", "house16h", "spambase")
    ]

    print_header("Dataset", "Miner", "Evaluations a second", "MOPNAR's rate over it", n_left=2)
    for dataset in datasets[:2]:
        rates = {
            name: (run := typical_run(dataset, name)).evaluations / run.seconds for name in OURS
        }
        rates |= {name: rate(dataset) for name, rate in peers.items() if find_spec(name)}
        for name, rate in rates.items():
            print_row(dataset.name, name, f"{rate:,.0f}", f"{rates['mopnar'] / rate:,.2f}")

    print_header("Dataset", "Sieve, ms", "MOPNAR, ms", "Ratio")
    for dataset in datasets:
        sieve, mopnar = (1000 * typical_run(dataset, name).seconds for name in ("sieve", "mopnar"))
        print_row(dataset.name, f"{sieve:.1f}", f"{mopnar:.1f}", f"{sieve / mopnar:.1f}")


if __name__ == "__main__":
    main()
