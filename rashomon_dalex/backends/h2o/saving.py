"""Models to H2O's own files and back, with their fold models and a network's weight frames."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import h2o
from h2o.exceptions import H2OError

from rashomon_dalex.backends.h2o import rest, server, transport
from rashomon_dalex.backends.h2o.description import Description
from rashomon_dalex.backends.h2o.model import describe
from rashomon_dalex.backends.h2o.ownership import Owner, all_keys, owners_of, shared_model
from rashomon_dalex.errors import ServerError


def save_models(models: Sequence[Any], folder: Path) -> dict[str, Any]:
    """Returns what `load_models` needs besides the folder."""
    on_server, sees_folder = set(all_keys()), server.is_private()
    saved: dict[str, dict[str, Any]] = {}
    folder.mkdir()
    try:
        for model in (part for whole in models for part in _with_parts(whole, on_server, saved)):
            name, output = f"model_{len(saved)}", describe(model).output
            holdout = output.get("cross_validation_holdout_predictions_frame_id") or {}
            has_holdout = holdout.get("name") in on_server
            transport.through_client(
                h2o.download_model,  # a write that failed in the server could stop it
                model,
                str(folder),
                filename=name,
                export_cross_validation_predictions=has_holdout,
            )
            keys = (output.get("weights") or []) + (output.get("biases") or [])
            frames = [key["name"] for key in keys if sees_folder and key["name"] in on_server]
            for i, key in enumerate(frames):
                _await(rest.post(f"/3/Frames/{rest.in_path(key)}/save", dir=folder / f"{name}_{i}"))
            saved[model.model_id] = {
                "file": name,
                "algo": describe(model).algo,
                "frames": frames,
                "started": output["start_time"],
            }
    except (H2OError, transport.Refused) as error:
        raise ServerError(f"H2O could not save its models: {_cause(error)}") from None
    return {"version": h2o.cluster().version, "models": saved}


def load_models(ids: Sequence[str], record: dict[str, Any], folder: Path) -> list[Any]:
    version = server.working_connection().cluster.version
    if version != record["version"]:
        raise ServerError(
            f"These models were saved by H2O {record['version']} and open only there, not in "
            f"{version}. Run: pip install h2o=={record['version']}"
        )
    # An earlier owner of these names would take the models with it whenever it was collected.
    earlier = owners_of(record["models"])
    on_server = set(all_keys())
    for model_id in on_server.intersection(record["models"]):
        if (
            Description.fetch(model_id).output["start_time"]
            != record["models"][model_id]["started"]
        ):
            raise ServerError(
                f"The server holds another model named {model_id}. Remove or rename it."
            )
    absent = {name: entry for name, entry in record["models"].items() if name not in on_server}
    keys = [key for name, entry in absent.items() for key in (name, *entry["frames"])]
    owner = Owner([f"^(cv_holdout_prediction_)?{re.escape(key)}$" for key in keys], earlier)
    for name, entry in absent.items():
        # Sets of format 1 record no algorithm, but H2O starts a model's name with it.
        if entry.get("algo", name).lower().startswith("xgboost") and not rest.has_xgboost():
            raise ServerError(f"{name} cannot be opened. {rest.NO_XGBOOST}")
        _load(folder / entry["file"], entry["frames"])
    return [owner.hold(rest.model(name)) if name in absent else shared_model(name) for name in ids]


def _load(file: Path, frames: Sequence[str]) -> None:
    if not server.is_private():  # a network then lacks its weight frames, and uses its predict
        with rest.temporary_key() as key:
            rest.create(
                "/3/PostFile.bin", params={"destination_frame": key}, data=file.read_bytes()
            )
            rest.post("/99/Models.upload.bin/", dir=key)
        return
    rest.post("/99/Models.bin/", dir=file)
    for i, key in enumerate(frames):
        _await(rest.post("/3/Frames/load", frame_id=key, dir=f"{file}_{i}"))


def _with_parts(model: Any, on_server: set[str], saved: dict[str, Any]) -> Iterator[Any]:
    """The model, after the models that it refers to, leaving out those in `saved`."""
    if model.model_id in saved:
        return
    description = describe(model)
    keys = [
        *(description.parameters.get("base_models") or ()),
        *(description.output.get("cross_validation_models") or ()),
        *filter(None, [description.output.get("metalearner")]),
    ]
    for name in (key["name"] for key in keys):
        if name in on_server and name not in saved:
            yield from _with_parts(rest.model(name), on_server, saved)
    yield model


def _await(reply: Any) -> None:
    rest.await_job(reply["job"]["key"]["name"], lambda _: None)


def _cause(error: Exception) -> str:
    """H2O's client puts the cause between a status line and a stack trace."""
    found = re.search(r"^ *Error: (.*)", str(error), re.MULTILINE)
    return found[1] if found else str(error).partition("\n")[0]
