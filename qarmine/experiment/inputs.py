"""The files that an experiment reads, and that nothing may therefore replace."""

from pathlib import Path

from qarmine.experiment.definition.sources import files_of
from qarmine.experiment.plan import Plan


def data_files(plan: Plan, data_dir: Path | None) -> list[Path]:
    return [
        file for own in plan.sources for file in files_of(own.model_dump(), plan.base, data_dir)
    ]


def inputs_of(plan: Plan, data_dir: Path | None) -> list[Path]:
    """List the data files and folders, the plug-ins, and the file of the user's own measures."""
    code = [file for method in plan.methods for own in method.code.values() for file in own.paths]
    functions = plan.experiment.stats.functions
    return [*data_files(plan, data_dir), *code, *([plan.base / functions] if functions else [])]
