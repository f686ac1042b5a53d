"""Quick runs travel to a worker together, and still fail one by one."""

from collections import defaultdict

from qarmine.experiment.definition.spec import read_experiment
from qarmine.experiment.execution.dispatch import _batches
from qarmine.experiment.execution.worker import Worker, perform_in
from qarmine.experiment.plan import make_plan
from qarmine.processes import ProcessPool


def jobs_of(file):
    return list(make_plan(read_experiment(file), file))


def test_only_quick_seeds_of_a_built_in_miner_go_together(lab):
    lab.plugin("pass")
    jobs = jobs_of(lab.study(algorithms="random, mopnar, nigar, mine.py", seeds=30))
    seconds = {("wine", "random"): 0.002, ("wine", "mopnar"): 0.5, ("wine", "mine"): 0.002}
    batches, sizes = list(_batches(iter(jobs), seconds)), defaultdict(list)
    assert [job for batch in batches for job in batch] == jobs
    for batch in batches:
        (label,) = {job.method.record.label for job in batch}
        sizes[label].append(len(batch))
    assert sizes == {"random": [11, 11, 8]} | dict.fromkeys(("mopnar", "nigar", "mine"), [1] * 30)


def test_a_crash_costs_only_its_own_run_of_a_batch(lab):
    lab.plugin("problem.seed == 2 and os._exit(3)")
    with ProcessPool(Worker) as pool:
        outcomes = perform_in(pool, jobs_of(lab.study(algorithms="mine.py", seeds=3)), lambda: None)
    assert [outcome.row["status"] for outcome in outcomes] == ["ok", "lost", "ok"]
