"""Atlas beside the thesis's three miners, and what a plug-in on the kit costs.

Usage: python benchmarks/atlas.py PART RESULTS_DIR. Runs that the folder has are not repeated.
Every run has one core, and searches 70% of the rows. The front is the hypervolume, on those rows,
of log(lift) / log(n), 4 × certainty factor × support and 1 / the antecedent's length.

\b
quality   information and front at 0.2 s and 0.02 s, on each half of the thesis's datasets
speed     the time in which atlas matches each default run, beside KEEL's time for that run
ablation  atlas without each of its parts
planted   recovery at 30% noise, and information on pure noise
kit       the time of a copy of mopnar.py with another mutation, and of an objective of one's own
"""

import re
from pathlib import Path

import click
import moocore
import numpy as np
import pandas as pd
from harness import data_dir_option, print_header, print_row
from scipy.stats import gmean, wilcoxon

import qarmine

ROOT = Path(__file__).parents[1]
THREE = ["qar-cip-nsga2", "mopnar", "nigar"]
# KEEL's seconds, from the manual's table of our milliseconds and their ratios.
KEEL = {
    row[0]: dict(zip(THREE, np.reshape(row[1:], (3, 2)).astype(float).prod(1) / 1000, strict=True))
    for row in re.findall(
        r"(?m)^\| (\w+) \|" + r" (\d+) ms, (\d+)× \|" * 3 + "$",
        (ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8"),
    )
}
NAMES = sorted(KEEL)
HALVES = {"design": NAMES[::2], "other": NAMES[1::2], "all": NAMES}
MEASURES = ["test_information", "front"]
WITHOUT = {
    "nothing": {},
    "passes": {"n_parts": 1, "zooms": False},
    "finer cuts": {"zooms": False},
    "parents from the map": {"fresh_share": 1},
    "bands": {"n_bands": 1},
    "climbs for the front": {"front_share": 0},
    "costs": {"penalty": 0},
    "longer antecedents": {"max_length": 2},
}


def study(folder: Path, algorithms: list, datasets: list = NAMES, **keys: object) -> pd.DataFrame:
    """Run an experiment, and give its runs with their fronts."""
    keys = {"datasets": datasets, "algorithms": algorithms, "seeds": 3, "holdout": 0.3} | keys
    data_dir = click.get_current_context().params["data_dir"]
    qarmine.run(keys, output=folder, jobs=1, data_dir=data_dir)
    runs, rules = qarmine.load(folder), qarmine.load(folder, rules=True)
    key = ["dataset", "algorithm", "seed"]
    fronts = {own: front(part) for own, part in rules.groupby(key)} if len(rules) else {}
    return runs.assign(front=[fronts.get(tuple(own), 0.0) for own in runs[key].to_numpy()])


def front(rules: pd.DataFrame) -> float:
    rules = rules[rules.lift > 1]
    performance = 4 * rules.certainty_factor * rules.support
    points = np.c_[np.log(rules.lift) / np.log(rules.n), performance, 1 / (rules.length - 1)]
    return moocore.hypervolume(-points, ref=[0, 0, 0])


def means(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.pivot_table(MEASURES, "dataset", "algorithm")


def quality(folder: Path) -> None:
    scores = means(study(folder / "whole", ["atlas", *THREE], budget={"seconds": 0.2}))
    tenth = means(study(folder / "tenth", ["atlas"], budget={"seconds": 0.02}))
    titles = "atlas", "at 0.02 s", *THREE, "Ratio", "Wins", "Largest p"
    print_header("Measure", "Datasets", *titles, n_left=2)
    for measure in MEASURES:
        for half, names in HALVES.items():
            own, early = scores[measure].loc[names], tenth[measure].atlas[names].mean()
            mean, p = own.mean(), max(wilcoxon(own.atlas, own[name]).pvalue for name in THREE)
            cells = (f"{value:.3f}" for value in (mean.atlas, early, *mean[THREE]))
            wins = (own.atlas > own[THREE].max(axis=1)).sum()
            print_row(
                measure, half, *cells, f"{mean.atlas / mean[THREE].max():.2f}", wins, f"{p:.2g}"
            )


def speed(folder: Path) -> None:
    """A match is the least of some doubling budgets. It is timed on the whole table, as KEEL is."""
    budgets = [500 * 2**k for k in range(13)]
    goals = means(study(folder / "defaults", THREE))
    ladder = [{"name": "atlas", "label": f"n{n}", "max_evaluations": n} for n in budgets]
    reached = means(study(folder / "ladder", ladder))
    data_dir = click.get_current_context().params["data_dir"]
    tables = {name: qarmine.read_dataset(name, data_dir=data_dir) for name in NAMES}
    print_header("To match", "Of", "Matched", "Atlas, ms", "KEEL, s", "Ratio", "Lowest", n_left=2)
    for measure in MEASURES:
        for rival in THREE:
            times = {}
            for name in NAMES:
                goal, own = goals[measure, rival][name], reached[measure].loc[name]
                if least := next((n for n in budgets if own[f"n{n}"] >= goal), None):
                    options = {"max_evaluations": least, "independent": True}
                    runs = (
                        qarmine.mine(tables[name], "atlas", seed=s, **options) for s in (1, 2, 3)
                    )
                    times[name] = np.median([run.seconds for run in runs]), KEEL[name][rival]
            ours, theirs = np.transpose(list(times.values()))
            ratios = (f"{own(theirs / ours):,.0f}×" for own in (gmean, min))
            cells = f"{1000 * gmean(ours):.1f}", f"{gmean(theirs):.1f}", *ratios
            print_row(measure, rival, len(times), *cells)


def ablation(folder: Path) -> None:
    variants = [{"name": "atlas", "label": label, **own} for label, own in WITHOUT.items()]
    print_header("Without", "Information, 0.005 s", "Front", "Information, 0.05 s", "Front")
    both = [
        means(study(folder / f"ablation-{seconds}", variants, budget={"seconds": seconds})).mean()
        for seconds in (0.005, 0.05)
    ]
    for label in WITHOUT:
        print_row(label, *(f"{mean[measure, label]:.3f}" for mean in both for measure in MEASURES))


def planted(folder: Path) -> None:
    tables = [{"planted": {"noise": 0.3, "seed": list(range(1, 51))}}]
    noise = [{"planted": {"noise": 1, "seed": list(range(1, 51))}}]
    print_header("Budget", "Recovery", "Runs on noise with a rule", "Their information")
    for budget in ({"seconds": 0.2}, {"evaluations": 50_000}):
        options, (name,) = {"budget": budget, "seeds": 2}, budget
        found = study(folder / f"planted-{name}", ["atlas"], tables, **options)
        none = study(folder / f"noise-{name}", ["atlas"], noise, **options)
        cells = f"{(none.rules > 0).mean():.0%}", f"{none.test_information.mean():.4f}"
        print_row(f"{budget[name]:,} {name}", f"{found.recovery.mean():.1%}", *cells)


def kit(folder: Path) -> None:
    def performance(n: float, x: float, y: float, xy: float) -> float:
        return (xy * n - x * y) / (x * (n - y)) * (xy / n)

    source = (Path(qarmine.__file__).parent / "miners" / "thesis" / "mopnar.py").read_text("utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    tutorial = (ROOT / "docs" / "tutorial-method.md").read_text("utf-8")
    nudge = re.sub(r"(?m)^\+", "", re.findall(r"(?s)\+@kit.*?\n\+\n", tutorial)[0])
    (folder / "nudged.py").write_text(source.replace("kit.mutate(", "nudge(") + nudge, "utf-8")
    own = {"objectives": ["lift", performance, "length"]}
    pairs = {
        "mopnar with another mutation": ("mopnar", str(folder / "nudged.py"), {}),
        **{f"{name} with a function": (name, name, own) for name in ("mopnar", "qar-cip-nsga2")},
    }
    data_dir, names = click.get_current_context().params["data_dir"], ["wine", "stock", "magic"]
    print_header("Time over the built-in's", *names)
    for title, (plain, changed, values) in pairs.items():
        ratios = []
        for table in (qarmine.read_dataset(name, data_dir=data_dir) for name in names):
            seconds = [
                [
                    qarmine.mine(table, a, seed=s, **v).seconds
                    for a, v in ((plain, {}), (changed, values))
                ]
                for s in range(9)
            ]
            ratios.append(np.divide(*np.median(seconds, axis=0)[::-1]))
        print_row(title, *(f"{ratio:.2f}" for ratio in ratios))


PARTS = {part.__name__: part for part in (quality, speed, ablation, planted, kit)}


@click.command(help=__doc__)
@click.argument("part", type=click.Choice(list(PARTS)))
@click.argument("results_dir", type=click.Path(file_okay=False, path_type=Path))
@data_dir_option
def main(part: str, results_dir: Path, data_dir: str | None) -> None:
    PARTS[part](results_dir)


if __name__ == "__main__":
    main()
