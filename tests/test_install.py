"""The package works when installed outside the checkout. Its dependencies come from this environment."""

import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_readmes_example_offline(root, tmp_path, source):
    if not (root / ".git").exists():
        pytest.skip("needs a git checkout")

    def pip(*arguments):
        options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
        subprocess.run([sys.executable, "-m", "pip", *arguments, *options], check=True, cwd=tmp_path)

    package = f"git+{root.as_uri()}"
    if source == "wheel":
        pip("wheel", package)
        (package,) = tmp_path.glob("*.whl")
    pip("install", package, "--no-compile", "--target", "site")
    readme = (root / "README.md").read_text(encoding="utf-8")
    example, output = (readme.split(f"```{kind}\n")[1].split("```")[0] for kind in ("python", "text"))
    script = f"{example}import spacy_idrr\nprint(spacy_idrr.__path__[0])"
    site = tmp_path / "site"
    env = {**os.environ, "PYTHONPATH": str(site), "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env, text=True)
    assert printed == f"{output}{site / 'spacy_idrr'}\n"
