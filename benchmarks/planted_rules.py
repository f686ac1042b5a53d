"""How far do held-out information and netconf order the miners as their recovery does?

Each cell is Kendall's τ over the miners' means, and in brackets over those that recover any rule.

Usage: python benchmarks/planted_rules.py RESULTS_DIR, after `qarmine run configs/planted.yaml`
"""

from pathlib import Path

import click
from harness import print_header, print_row

import qarmine
from qarmine.store.folder import ResultsFolder

MEASURES = ["test_information", "test_netconf"]


@click.command(help=__doc__)
@click.argument("results_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(results_dir: Path) -> None:
    sources = ResultsFolder(results_dir).read_manifest().sources
    noises = {source["name"]: source["planted"].get("noise", [0.2])[0] for source in sources}
    runs = qarmine.load(results_dir)
    print_header("Noise", "Information", "Netconf", "Best recovery")
    for noise, own in runs.groupby(runs.dataset.map(noises)):
        means = own.groupby("algorithm")[["recovery", *MEASURES]].mean()
        of_all, of_finders = (
            m.corr("kendall").recovery for m in (means, means[means.recovery > 0])
        )
        taus = (f"{of_all[key]:.2f} ({of_finders[key]:.2f})" for key in MEASURES)
        best = (f"{name} {share:.0%}" for name, share in means.recovery.nlargest(3).items())
        print_row(f"{noise:.0%}", *taus, ", ".join(best))


if __name__ == "__main__":
    main()
