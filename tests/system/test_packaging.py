import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchmarks.support.site import CHECKOUT
from tests.system.people import PAGES, go_round


def by_name(lines):
    return {canonicalize_name(each.name): each for each in map(Requirement, lines)}


def test_requirements_pin_what_the_project_declares():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    declared = by_name(project["dependencies"] + project["optional-dependencies"]["dev"])
    lines = (CHECKOUT / "requirements.txt").read_text().splitlines()
    pinned = by_name(line for line in lines if line and not line.startswith("#"))
    assert pinned.keys() == declared.keys()
    for name, pin in pinned.items():
        [version] = pin.specifier
        assert version.operator == "==", name
        assert version.version in declared[name].specifier, name
        assert pin.extras == declared[name].extras, name


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def wheel(folder):
    # By way of the source distribution, as a release is.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def repository(folder):
    if not (shutil.which("git") and (CHECKOUT / ".git").exists()):
        pytest.skip("this is not a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


def install(source, folder):
    """Into a new environment that borrows this one's libraries, but not its link to the checkout."""
    venv.create(folder, symlinks=True)
    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = folder / "bin" / "python"
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    run(python, "-m", "pip", "install", *options, source)
    return folder / "bin" / "axonote"


@pytest.mark.parametrize("source", [wheel, repository])
def test_an_installed_copy_serves_and_goes_round(site, electra, tmp_path, source):
    site.program = [str(install(source(tmp_path), tmp_path / "environment"))]
    where = site.run("shell", "--verbosity", 0, "--command", "import ml; print(ml.__file__)").stdout
    assert where.startswith(str(tmp_path))
    lead = go_round(site.start("--demo"), electra)
    assert "in use" in lead.get(f"{PAGES}model/").text
    assert site.get("/static/css/site.css").ok
    assert site.stop() == 0
