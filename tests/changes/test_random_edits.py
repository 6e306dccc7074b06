"""Review's verdict on random edits of Python packages, against what their callers compute."""

from difflib import unified_diff

import pytest

from tests.changes.random_packages import (
    callers,
    edited,
    files,
    imported_from,
    random_libraries,
    refactored,
    run,
    write_version,
)

SIZES = [(60, 0), *(pytest.param(250, seed, marks=pytest.mark.slow) for seed in (1, 2))]


def compare(workspace, old, new, rng):
    """Return the numbers of the libraries whose callers are affected, and of those that fail."""
    programs = [callers(each, f"acme.p{number}", rng) for number, each in enumerate(old)]
    results = []
    for at, libraries in (("old", old), ("new", new)):
        write_version(workspace, at, libraries)
        with imported_from(workspace.path / at, "acme"):
            results.append([list(map(run, own)) for own in programs])
    affected = {
        number
        for number, (before, after) in enumerate(zip(*results, strict=True))
        if any(was is not None and was != now for was, now in zip(before, after, strict=True))
    }
    findings = workspace.findings("review", "--config", "new/apidefgen.yaml", "--base-dir", "old")
    failed = {}
    for each in findings:
        if each["severity"] == "error":
            # Classes that switch to the same base share a finding, even in two libraries.
            libraries = [each["path"].split("/")[2], *(name.split(".")[1] for name in each["also"])]
            failed |= {int(name.removeprefix("p")): each["message"] for name in libraries}
    return affected, failed


def diff(old, new):
    before, after = ("".join(files(each).values()).splitlines() for each in (old, new))
    return "\n".join(unified_diff(before, after, n=2, lineterm=""))


@pytest.mark.parametrize(("count", "seed"), SIZES)
def test_review_fails_if_a_callers_result_changes(workspace, count, seed):
    old, rng = random_libraries(count, seed)
    new = [edited(each, rng) for each in old]
    affected, failed = compare(workspace, old, new, rng)
    assert len(affected) > count / 3
    missed = [diff(old[number], new[number]) for number in affected - failed.keys()]
    assert not missed, "\n\n".join(missed)


@pytest.mark.parametrize(("count", "seed"), SIZES)
def test_review_passes_harmless_refactorings(workspace, count, seed):
    old, rng = random_libraries(count, seed)
    new = [refactored(each, rng) for each in old]
    affected, failed = compare(workspace, old, new, rng)
    assert not affected
    assert not failed, "\n".join(f"{new[at].style}: {message}" for at, message in failed.items())
