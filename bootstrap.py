"""Set up and run the project on a machine that has only Python 3.14.

python bootstrap.py demo                     explain the Titanic data into out/titanic
python bootstrap.py test [pytest arguments]  check style, types and layers, then run the tests
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV, R_ENV = ROOT / ".venv", ROOT / ".r-env"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / "python"

PYTHON_VERSION = (ROOT / ".python-version").read_text(encoding="ascii").strip()
"""dalex needs pandas 2, which has no build for a later Python. Nor have orjson and CatBoost."""
AUTOGLUON = [f"autogluon.{part}>=1.6" for part in ("common", "core", "features", "tabular")]
"""It is pure Python, but declares older versions of Python, NumPy and scikit-learn than ours."""
TWO_WORKERS = ["-n", "2", "--dist", "loadfile"]
"""A file's tests share trained models, so they stay with one worker."""

R_VERSION = "4.5"
R_PACKAGES = ["DALEX", "generics", "ggplot2", "haven", "knitr", "ranger", "reticulate"]
R_PACKAGES += ["codetools", "rlang", "rmarkdown", "roxygen2", "rpart", "testthat", "tinytable"]
R_PACKAGES += ["hardhat", "mlr3", "parsnip", "recipes", "rsample", "tune"]
R_PACKAGES += ["workflows", "workflowsets"]
R_IS_COMPLETE = f"""
    stopifnot(getRversion() >= "{R_VERSION}",
              all(commandArgs(TRUE) %in% rownames(installed.packages())),
              packageVersion("reticulate") >= "1.41", packageVersion("ggplot2") >= "3.5",
              rmarkdown::pandoc_available())
"""
CREATE_CONDA_ENVIRONMENT = """
import asyncio, sys
from rattler import VirtualPackage, install, solve

async def create(prefix, *specs):
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, execute_link_scripts=True, show_progress=False)

asyncio.run(create(*sys.argv[1:]))
"""


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(status)


def say(text: str) -> None:
    print(f"==> {text}", flush=True)


def install(*requirements: str) -> None:
    """pip install into .venv, unless the same was installed from the same pyproject.toml."""
    if not shutil.which("pip", path=SCRIPTS):
        say("Making .venv")
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    recipe = (ROOT / "pyproject.toml").read_bytes() + repr((ROOT, requirements)).encode()
    stamp = VENV / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if not stamp.exists():
        say(f"Installing {' '.join(requirements)}")
        run(PYTHON, "-m", "pip", "install", "--quiet", *requirements)
        stamp.touch()


def put_first_on_path(folder: Path) -> None:
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ.get('PATH', '')}"


def has_complete_r() -> bool:
    if not shutil.which("Rscript"):
        return False
    check = ["Rscript", "-e", " ".join(R_IS_COMPLETE.split()), *R_PACKAGES]
    return subprocess.run(check, capture_output=True).returncode == 0


def obtain_r() -> None:
    """Use the machine's R if it has everything, and otherwise conda-forge's, in .r-env."""
    specs = [f"r-base {R_VERSION}.*", "pandoc", *(f"r-{name.lower()}" for name in R_PACKAGES)]
    stamp, recipe = R_ENV / "installed", repr((R_ENV, specs))
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != recipe:
        if has_complete_r():
            return
        install("py-rattler")
        say("Installing R and its packages from conda-forge into .r-env")
        run(PYTHON, "-c", CREATE_CONDA_ENVIRONMENT, R_ENV, *specs)
        stamp.write_text(recipe, encoding="utf-8")
    put_first_on_path(R_ENV / "bin")
    # Packages that were built for another R must not be found by this one.
    for name in ("R_HOME", "R_LIBS", "R_LIBS_SITE"):
        os.environ.pop(name, None)
    os.environ["R_LIBS_USER"] = str(R_ENV / "lib" / "R" / "library")


def obtain_chromium() -> None:
    if shutil.which("chromium"):
        return
    if shutil.which("apt-get"):
        say("Installing Debian's chromium package")
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        if shutil.which(apt[0]):
            subprocess.run([*apt, "update"])
            subprocess.run([*apt, "install", "--no-install-recommends", "chromium"])
    if not shutil.which("chromium"):
        sys.exit(
            "The report's tests need Chromium. Install it so that `chromium` is on PATH "
            "(on Debian: sudo apt-get install chromium), then run this again."
        )


def demo() -> None:
    install("--editable", ".")
    options = ["--target", "survived", "--out", "out/titanic", "--overwrite"]
    run(SCRIPTS / "rashomon-dalex", "explain", "titanic", *options)


def test(arguments: list[str]) -> None:
    obtain_chromium()
    obtain_r()
    os.environ["RPY2_CFFI_MODE"] = "ABI"  # the mode that needs no C compiler
    install("--editable", ".[dev,r]")
    install("--no-deps", "--ignore-requires-python", *AUTOGLUON)
    put_first_on_path(SCRIPTS)
    checks = [
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["mypy"],
        ["lint-imports"],
    ]
    failed = []
    for check in [*checks, ["pytest", *TWO_WORKERS, *arguments]]:
        say(" ".join(check))
        if subprocess.run([SCRIPTS / check[0], *check[1:]], cwd=ROOT).returncode:
            failed.append(" ".join(check))
    if failed:
        sys.exit(f"Failed: {'; '.join(failed)}")


def main(arguments: list[str]) -> None:
    if "{}.{}".format(*sys.version_info) != PYTHON_VERSION:
        if not (python := shutil.which(f"python{PYTHON_VERSION}")):
            sys.exit(f"This needs Python {PYTHON_VERSION}, as python{PYTHON_VERSION} on PATH.")
        run(python, __file__, *arguments)
    elif arguments == ["demo"]:
        demo()
    elif arguments[:1] == ["test"]:
        test(arguments[1:])
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
