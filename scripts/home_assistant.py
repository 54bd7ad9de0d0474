"""Install a real Home Assistant for `make test-home-assistant`, and print the path of its Python.

It needs a newer Python than ours, which micromamba fetches from conda-forge. Nothing is compiled.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

VERSION, PYTHON = "2026.12.3", "3.14"
INTEGRATIONS = ("conversation", "llama_cpp")
FOLDER = Path(__file__).resolve().parents[1] / ".venv" / f"home-assistant-{VERSION}"


def run(*words: object) -> None:
    if subprocess.run(list(map(str, words)), stdout=sys.stderr).returncode:
        sys.exit(f"Installing Home Assistant failed. Delete {FOLDER} and try again.")


def install(python: Path) -> None:
    if not python.exists():
        if not shutil.which("micromamba"):
            sys.exit(f"This needs micromamba to fetch Python {PYTHON}. Install it, and run this again.")
        run("micromamba", "create", "-qy", "-p", FOLDER, "-c", "conda-forge", f"python={PYTHON}", "uv")
    pip = (FOLDER / "bin" / "uv", "pip", "install", "--quiet", "--python", python)
    run(*pip, f"homeassistant=={VERSION}")
    package = FOLDER / "lib" / f"python{PYTHON}" / "site-packages" / "homeassistant"
    manifests = (package / "components" / name / "manifest.json" for name in INTEGRATIONS)
    wanted = [name for manifest in manifests for name in json.loads(manifest.read_text())["requirements"]]
    run(*pip, "--constraint", package / "package_constraints.txt", *wanted)


def main() -> None:
    python, finished = FOLDER / "bin" / "python", FOLDER / "installed"
    if not finished.exists():
        install(python)
        finished.touch()
    print(python)


if __name__ == "__main__":
    main()
