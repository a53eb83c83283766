"""The manual's examples run, and print what it says."""

import re
import shlex
import shutil

import pytest
from typer.testing import CliRunner

from spacy_idrr.cli import app
from spacy_idrr.corpora.conversion import convert_corpus


def blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", path.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture
def folder(root, tmp_path, monkeypatch):
    """Holds the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    rows = [
        f"{n},{n % 2},{text},{text}" for n in range(4) for text in [f"It rained {n} times. We stayed in."]
    ]
    (tmp_path / "essays.csv").write_text("\n".join(["id,grade,text,essay", *rows]))
    shutil.copytree(root / "assets/sample", "gum")
    for name in ("sample", "gdtb"):
        convert_corpus("gum", f"corpus/{name}", "pdtb3", split="ji")
    return tmp_path


def test_the_readmes_example_prints_what_it_shows(root, capsys):
    exec(blocks(root / "README.md", "python")[0], {})
    assert capsys.readouterr().out == blocks(root / "README.md", "text")[0]


@pytest.mark.parametrize("page", ["api", "cli", "corpora", "evaluation"])
def test_python_examples_run(root, folder, page):
    (example,) = blocks(root / f"docs/{page}.md", "python")
    exec(example.replace('Workers("accurate")', 'Workers("default")'), {})


@pytest.mark.parametrize("page", ["README.md", "docs/cli.md"])
def test_commands_on_essays_run(root, folder, page):
    lines = [line for block in blocks(root / page, "sh") for line in block.splitlines()]
    commands = [
        shlex.split(line, comments=True)
        for line in lines
        if re.match(r"spacy-idrr \w+ (essays.csv|rel)", line)
    ]
    assert commands
    for command in commands:
        result = CliRunner().invoke(app, command[1:])
        assert result.exit_code == 0, result.exception
        assert (folder / command[command.index("-o") + 1]).exists()


def test_links_lead_somewhere(root):
    for page in [root / "README.md", *root.glob("docs/*.md"), *root.glob("spacy_idrr/**/*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            path = page.parent / target if target else page
            assert path.exists(), f"{page}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], page
