"""Records what real TensorFlow releases do with each other's models, as test data.

Usage: python -m scripts.record_runtime_verdicts FOLDER

Each release saves the models of `runtime_models.py`, and then tries to load and run those of all
releases. FOLDER keeps the environments, models and results, so an interrupted run continues.
It has the same requirements as `extract_runtimes.py`.
"""

import json
import subprocess
import sys
import tarfile
from pathlib import Path

from scripts.runtime_wheels import RELEASES, install_release

DATA = Path(__file__).parents[1] / "tests" / "usage" / "recorded"
RECORDED_RELEASES = ["1.15", "2.3", "2.16", RELEASES[-1]]

_MODELS_SCRIPT = Path(__file__).with_name("runtime_models.py")


def main(folder: Path) -> None:
    models = folder / "models"
    pythons = {name: folder / "envs" / name / "bin" / "python" for name in RECORDED_RELEASES}
    for release, python in pythons.items():
        if not python.exists():
            install_release(release, python.parents[1])
        if not (models / release).exists():
            subprocess.run([python, _MODELS_SCRIPT, "save", models / release], check=True)
    lines = []
    for release, python in pythons.items():
        results = folder / f"results-{release}.json"
        if not results.exists():
            subprocess.run([python, _MODELS_SCRIPT, "try", models, results], check=True)
        for model, result in json.loads(results.read_text()).items():
            lines.append(json.dumps({"runtime": release, "model": model, **result}))
    DATA.mkdir(exist_ok=True)
    (DATA / "verdicts.jsonl").write_text("".join(f"{line}\n" for line in lines))
    with tarfile.open(DATA / "models.tar.xz", "w:xz") as archive:
        archive.add(models, "models")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
