"""Every command that needs a set: check everything, train, save, and write the results."""

import inspect
import tempfile
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from rashomon_dalex.api import automl, load, plan_automl
from rashomon_dalex.cli import outputs, sources
from rashomon_dalex.cli.parser import JobFlags
from rashomon_dalex.errors import InputError, ServerError, check_choice
from rashomon_dalex.presentation.figures.options import Options as FigureOptions
from rashomon_dalex.rashomon_set import RashomonSet
from rashomon_dalex.storage.folder import MANIFEST, check_can_write

SetSource = Callable[[], RashomonSet]
"""Gives the set, once the options have passed their checks."""


def run(flags: JobFlags, options: Namespace, job: outputs.Job) -> None:
    source, out = Path(options.source).expanduser(), options.out.expanduser()
    is_dalexs = options.source in sources.DALEX_DATA
    is_saved = (source / MANIFEST).is_file() or (source.is_dir() and not is_dalexs)
    figure = flags.figure.given(options)
    labels = dict(figure.pop("labels", ())) or None
    FigureOptions.checked(**figure)
    _connect(options)
    obtain = (_from_saved_set if is_saved else _from_table)(flags, options, job)
    set_folder = out / outputs.SET
    is_in_place = is_saved and set_folder.exists() and set_folder.samefile(source)
    # Results of the other command describe the same set, so they go when it is replaced.
    files = outputs.ALL_FILES if set_folder.exists() and not is_in_place else job.files
    inputs = [source, Path(getattr(options, "test", source)).expanduser()]
    _check_inputs_survive(out, files, inputs)
    _check_out(out, job.files, None if is_in_place else set_folder, overwrite=options.overwrite)

    rset = obtain()
    if not is_in_place:
        _save(rset, set_folder, overwrite=options.overwrite)
    for name in files if options.overwrite else ():
        (out / name).unlink(missing_ok=True)  # if a later step fails, it would pass for this run's
    text = job.write(outputs.Folder(out, figure, labels), rset)
    if not options.quiet:
        print(text)


def _save(rset: RashomonSet, folder: Path, *, overwrite: bool) -> None:
    """The models end with this process, so a set that `--out` cannot take goes elsewhere."""
    try:
        rset.save(folder, overwrite=overwrite)
    except (OSError, ServerError) as error:
        spare = Path(tempfile.mkdtemp(prefix="rashomon-set-"))
        try:
            rset.save(spare / outputs.SET)
        except OSError, ServerError:
            spare.rmdir()
            raise error from None
        raise OSError(
            f"{str(error).rstrip('.')}. The set is saved in {spare / outputs.SET} instead: "
            "explain that folder to go on without training."
        ) from None


def _connect(options: Namespace) -> None:
    if options.h2o_url:
        from rashomon_dalex import h2o_tools

        h2o_tools.connect(options.h2o_url)
        return
    for name in (options.source, getattr(options, "test", "")):
        if name.startswith(sources.ON_CLUSTER):
            raise InputError(f"{name} names a frame on a cluster. Pass --h2o-url with its address.")


def _from_table(flags: JobFlags, options: Namespace, job: outputs.Job) -> SetSource:
    reading, training = flags.reading.given(options), flags.training.given(options)
    data, test = sources.read_source(options.source, reading), training.get("test")
    sources.check_reading_applies(reading, options.source, test)
    if options.target is None:
        raise InputError("Pass --target with the column to predict.")
    sheet = {"sheet": training.pop("test_sheet")} if "test_sheet" in training else {}
    if test is not None:
        if "test_size" in training:
            raise InputError("--test-size does not apply with --test. Pass one of the two.")
        training["test"] = sources.read_test(test, reading | sheet, data, training.get("split_by"))
    if sheet and not (test and sources.is_file(test)):
        raise InputError("--test-sheet needs --test with the workbook.")
    seed = training.pop("seed", None)
    for name, value in training.pop("h2o_option", []):
        if name in inspect.signature(automl).parameters:
            raise InputError(f"--h2o-option cannot set {name}. See --help for its own option.")
        training[name] = value
    training["check_calibration"] = not training.pop("keep_miscalibrated", False)
    training |= flags.selection.given(options)
    training |= {"random_state": seed, "verbose": not options.quiet}
    plan = plan_automl(data, options.target, **training)
    job.check(plan)
    return plan.run


def _from_saved_set(flags: JobFlags, options: Namespace, job: outputs.Job) -> SetSource:
    saved = load(options.source, trust=options.trust)
    if not isinstance(saved, RashomonSet):
        raise InputError(f"{options.source} is a saved {saved.kind}, not a saved set.")
    for group in (flags.training, flags.reading):
        for name in group.given(options):
            raise InputError(f"{group.flag(name)} does not apply: the set is trained already.")
    if options.target is not None:
        check_choice("target of this set", options.target, [saved.info["target"]])
    rset = saved
    if tolerance := flags.selection.given(options):
        epsilon = "auto" if saved.facts.epsilon_is_auto else saved.epsilon
        rset = saved.with_epsilon(tolerance.pop("epsilon", epsilon), **tolerance)
    job.check(rset)
    return lambda: rset


def _check_inputs_survive(out: Path, files: Sequence[str], inputs: list[Path]) -> None:
    for file in inputs:
        if file.name in files and file.parent.resolve() == out.resolve():
            raise InputError(f"{file} would be replaced by a result. Choose another --out.")


def _check_out(
    out: Path, files: Sequence[str], set_folder: Path | None, *, overwrite: bool
) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is a file. Name a folder.")
    try:
        for name in files:
            check_can_write(out / name, is_folder=False, overwrite=overwrite)
        if set_folder is not None:
            check_can_write(set_folder, is_folder=True, overwrite=overwrite)
    except OSError as error:
        if error.errno is None:  # one of ours, which says what to do
            raise
        raise InputError(f"Cannot write to --out {out}: {error.strerror}.") from None
