import pytest
from click.testing import CliRunner
from hypothesis import settings

from bestline.cli import commands

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def run():
    """Run the command in this process."""

    def invoke(*arguments, stdin=None):
        return CliRunner().invoke(
            commands, [str(a) for a in arguments], stdin, catch_exceptions=False
        )

    return invoke


@pytest.fixture
def csv(tmp_path):
    """Write some text to a file, and return its path."""

    def write(text, name="data.csv"):
        path = tmp_path / name
        path.write_text(text, encoding="utf-8")
        return path

    return write
