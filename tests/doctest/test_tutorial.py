"""The tutorial's own commands. They install its wheel, and so TensorFlow, in a new environment."""

import shutil

import pytest

from scripts.manual import TUTORIAL, refreshed


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
def test_the_tutorial_does_what_it_says(tmp_path):
    try:
        assert refreshed(TUTORIAL, tmp_path) == TUTORIAL.read_text("utf-8")
    finally:  # pytest keeps the folders of its last runs, and this one takes gigabytes.
        shutil.rmtree(tmp_path / "user", ignore_errors=True)
