import io
import os
import subprocess

import pandas as pd
import psutil
from sklearn.metrics import adjusted_rand_score

from tests.support import ROOT, groups


def test_a_file_goes_through_the_pages_to_the_same_rows_as_the_command_gives(
    tab, command, tmp_path
):
    frame, truth = groups(gaps=0.05, seed=1)
    frame.to_csv(file := tmp_path / "wells.csv", index=False, sep=";", decimal=",")
    tab.upload(file)
    assert "wells.csv has 90 rows and 6 columns" in tab.text
    tab.go("Missing values")
    tab.click("Fill the missing values")
    assert pd.read_csv(io.BytesIO(tab.download("Filled table"))).notna().all(axis=None)
    tab.go("Forest")
    tab.click("Grow the forests")
    assert "The forests learned a pattern" in tab.text
    tab.go("Proximity")
    assert tab.n_charts == 1
    tab.go("Clusters")
    assert "3★" in tab.text
    tab.go("Profiles")
    downloaded = tab.download("Rows with their clusters")
    assert adjusted_rand_score(truth, pd.read_csv(io.BytesIO(downloaded))["cluster"]) == 1

    found = {} if len(command) == 1 else {"PYTHONPATH": str(ROOT)}
    subprocess.run(
        [*command, "run", file, "--out", "out"], cwd=tmp_path, env=os.environ | found, check=True
    )
    assert (tmp_path / "out/clusters.csv").read_bytes() == downloaded


def test_the_server_listens_on_loopback_only_from_any_directory(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_the_terminal_gives_the_address_and_nothing_of_streamlits_own(tab, server):
    assert f"rfviz is at {server.url}." in server.log
    assert "view your Streamlit app" not in server.log
