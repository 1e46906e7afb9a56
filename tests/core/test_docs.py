"""The manual says what the product does."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
@pytest.mark.usefixtures("scratch")
def test_the_commands_run(barcode, page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        command, *arguments = shlex.split(line, comments=True)
        outcome = barcode(*arguments)
        assert (command, outcome.status) == ("barcode", 0), f"{line}\n{outcome.stderr}"


@pytest.mark.usefixtures("scratch")
def test_the_api_examples_run(capsys):
    exec("".join(blocks(ROOT / "docs" / "api.md", "python")), {})
    assert "new_species;size=110 novel Fictops" in capsys.readouterr().out


@pytest.mark.usefixtures("scratch")
def test_the_tutorial_makes_a_working_plugin():
    page = ROOT / "docs" / "plugins.md"
    for text in blocks(page, "toml") + blocks(page, "python"):
        path = Path(text.splitlines()[0].removeprefix("# "))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    install = "pip install --quiet --no-index --no-deps --no-build-isolation --target site ./purine"
    subprocess.run([sys.executable, "-m", *install.split()], check=True)
    tested = subprocess.run(
        [sys.executable, "-m", "pytest", "purine"], env=os.environ | {"PYTHONPATH": "site"}, check=False
    )
    assert tested.returncode == 0


def test_the_command_reference_is_current():
    maker = runpy.run_path(str(ROOT / "docs" / "make_commands.py"))
    assert maker["PAGE"].read_text(encoding="utf-8") == maker["page"](), "run docs/make_commands.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
