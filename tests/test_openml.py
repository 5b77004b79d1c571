"""openml 0.16 lists data sets as a frame, and has no `output_format`."""

import threading
from http.server import ThreadingHTTPServer

from test_studies import OpenmlPages

from rashomon_dalex.studies import real_data


def test_a_suite_is_listed_without_output_format(tmp_path, monkeypatch):
    for variable in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    import openml

    installed = openml.datasets.list_datasets
    monkeypatch.setattr(
        openml.datasets,
        "list_datasets",
        lambda data_id: installed(data_id, output_format="dataframe"),
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), OpenmlPages) as pages:
        threading.Thread(target=pages.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(openml.config, "server", f"http://127.0.0.1:{pages.server_port}/xml")
        try:
            assert list(real_data._openml(99, binary=True)) == ["classes2"]
        finally:
            pages.shutdown()
