"""Where Polars is absent, as in a browser, or would hang, as in a forked child."""

import gzip
import os
import subprocess
import sys
import zipfile
from datetime import date, timedelta

import polars as pl
import pytest

ROWS = 4_000
FRAME = pl.DataFrame(
    {
        "k": ["a", "b"] * (ROWS // 2),
        "t": [date(2020, 1, 1) + timedelta(day) for day in range(ROWS)],
        "v": [3.0 * day for day in range(ROWS)],
    }
)


@pytest.fixture
def folder(tmp_path):
    for kind in "csv", "json", "ndjson", "parquet", "ipc":
        getattr(FRAME, f"write_{kind}")(tmp_path / kind)
    FRAME.write_excel(tmp_path / "book.xlsx")
    (tmp_path / "gzip").write_bytes(gzip.compress(FRAME.write_csv().encode()))
    with zipfile.ZipFile(tmp_path / "zip", "w") as archive:
        archive.write(tmp_path / "csv", "table.csv")
    return tmp_path


def printed(code, folder):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", code]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_with_no_polars_no_isal_and_no_threads(folder):
    code = """
import sys, threading
sys.modules.update(polars=None, isal=None, numba=None)
def refuse(thread): raise RuntimeError("can't start new thread")
threading.Thread.start = refuse
import bestline
from bestline.reading import streams
streams.CHUNK_BYTES = 20_000
for name in "csv", "gzip", "zip", "json", "ndjson", "book.xlsx", "parquet":
    try: print(bestline.fit(data=name, where={"k": "a"}).slope)
    except bestline.DataError as error: print(error)
"""
    *slopes, refusal = printed(code, folder)
    assert slopes == ["3.0"] * 6
    assert refusal.startswith("parquet: Parquet files cannot be opened here; save the table")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.parametrize("first", ["work('parquet')", "pass"][: 1 + (sys.platform == "linux")])
def test_files_in_a_forked_child(folder, first):
    code = f"""
import multiprocessing, polars as pl
def work(name):
    import bestline
    table = bestline.fit_groups(by="k", data=name)
    return bestline.fit(data=name).slope, *table["slope"], *table["k"]
pl.scan_csv("csv").group_by("k").len().collect()
{first}
with multiprocessing.get_context("fork").Pool(2) as pool:
    for result in pool.map_async(work, ["csv", "ndjson", "book.xlsx", "parquet", "ipc"]).get(100):
        print(*result)
"""
    assert printed(code, folder) == ["3.0 3.0 3.0 a b"] * 5
