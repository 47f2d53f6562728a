import pytest

from bestline.lines import pair_slopes, slope_search


@pytest.fixture(params=["listed", "searched", "sampled"])
def each_way(request, monkeypatch):
    """Rank the slopes of a few points in each of the ways that more would take."""
    if request.param != "listed":
        monkeypatch.setattr(pair_slopes, "MOST_LISTED", 0)
    if request.param == "sampled":
        monkeypatch.setattr(slope_search, "_FEWEST_SAMPLES", 8)
