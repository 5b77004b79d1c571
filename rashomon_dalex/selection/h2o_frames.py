"""H2OFrames among users' arguments. Small ones come to Python, and large ones stay."""

from typing import Any

from rashomon_dalex.data.labelled import determines, free_target_name
from rashomon_dalex.data.remote import Remote
from rashomon_dalex.errors import InputError
from rashomon_dalex.selection.candidates import is_from


def opened(data: Any) -> Any:
    """A frame or an (X, y) pair, with an H2OFrame as a pandas frame or, if large, a `Remote`."""
    if isinstance(data, tuple | list) and len(data) == 2:
        return _pair(opened(data[0]), data[1])
    if not is_from("h2o", data):
        return data
    from rashomon_dalex.h2o_backend.large_frames import open_frame

    # H2O removes a temporary frame with its expression, which editing the H2OFrame replaces.
    return open_frame(data.frame_id, keeper=data._ex)


def downloaded(data: Any) -> Any:
    if not is_from("h2o", data):
        return data
    from rashomon_dalex.h2o_backend.frames import to_pandas

    return to_pandas(data.frame_id)


def _with_target(x: Remote, y: Any) -> tuple[Remote, str]:
    """A column that only shares the target's name, such as H2O's default C1, stays."""
    from rashomon_dalex.h2o_backend.frames import named
    from rashomon_dalex.h2o_backend.large_frames import LargeFrame

    replaced, own = x.with_target(y.frame_id)
    if own not in x.names:
        return replaced, own
    column = LargeFrame(y.frame_id).columns(own)
    renamed = LargeFrame.made(named(column, [free_target_name(x.names)]))
    joined, name = x.with_target(renamed.key)
    sample = joined.sample()
    return (replaced, own) if determines(sample[own], sample[name]) else (joined, name)


def _pair(x: Any, y: Any) -> tuple[Any, Any]:
    if not isinstance(x, Remote):
        return x, downloaded(y)
    if is_from("h2o", y):
        return _with_target(x, y)
    if not isinstance(y, str | int | None):
        raise InputError("With a large H2OFrame, y must name a column or be an H2OFrame too.")
    return x, y
