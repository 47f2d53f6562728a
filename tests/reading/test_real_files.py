"""Files as agencies, instruments and students saved them, against fits in exact fractions."""

import json
from pathlib import Path

import pytest

import bestline
from tests.reading.helpers import refused, rows

FOLDER = Path(__file__).parents[3] / "shared" / "data"
MANIFEST = FOLDER / "manifest.json"
ENTRIES = json.loads(MANIFEST.read_text(encoding="utf-8")) if MANIFEST.exists() else []


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["path"])
def test_a_real_file_gives_its_fit(entry):
    fit = bestline.fit(
        entry["x"],
        entry["y"],
        data=FOLDER / entry["path"],
        weights=entry.get("weights"),
        through_origin=entry.get("model") == "origin",
    )
    expected = entry["expected"]
    assert (fit.n, fit.dropped) == (expected["n"], expected.get("rows_dropped", 0))
    for name in ("slope", "intercept", "r_squared", "slope_se", "residual_sd"):
        assert getattr(fit, name) == pytest.approx(expected[name], rel=1e-11, abs=0)


@pytest.mark.skipif(not ENTRIES, reason="the real files are absent")
def test_a_cut_xls_file_is_refused_without_a_panic(capfd):
    content = (FOLDER / "wild" / "fred_graph.xls").read_bytes()
    for size in range(8, len(content) - 512, 37):
        with refused("cut short"):
            rows(content[:size], 1, 2)
    assert not capfd.readouterr().err
