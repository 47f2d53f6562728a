import pytest

from bestline.reading import source


@pytest.fixture
def small_blocks(monkeypatch):
    """Cut blocks of 2 kB, so that a few hundred rows cross several boundaries."""
    monkeypatch.setattr(source, "CHUNK_BYTES", 2048)
