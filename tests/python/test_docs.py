import re
import runpy

import numpy as np
import pandas as pd
import pytest

import deepbelief


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)$", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_snippets(page, root, tmp_path, monkeypatch):
    """A page's snippets run as one script. `EXPRESSION  # about X` must be within 0.03 of X."""
    for folder in ("examples", "models"):
        (tmp_path / folder).symlink_to(root / folder)
    monkeypatch.chdir(tmp_path)
    snippets = "\n".join(blocks(root / page, "python"))
    claim = r"assert (\1) == approx(\2, abs=0.03)"
    script, claims = re.subn(r"(?m)^(.+?) +# about (\S+)$", claim, snippets)
    assert claims > 0
    exec(script, {"approx": pytest.approx})


def test_the_readmes_commands_are_marked_as_checked(root):
    """tests/pitfalls runs those that are. The first block starts the tests themselves."""
    unchecked = re.findall(r"(?<!<!-- checked -->\n)```sh\n(\S+)", (root / "README.md").read_text())
    assert unchecked == ["./run"]


@pytest.mark.filterwarnings("ignore:.*hardly better")
def test_the_example_of_a_description_trains(root):
    (net,) = blocks(root / "docs/descriptions.md", "yaml")
    rows = pd.DataFrame(np.random.random((30, 784))).add_prefix("px")
    rows = rows.assign(heat=np.random.normal(size=30), notes="", label=["a", "b"] * 15)
    model = deepbelief.train(net, rows, settings={"finetune.epochs": 1})
    assert model.transform(rows, layer="sensors").shape == (30, 1)


def test_links_lead_to_files_and_headings(root):
    broken = []
    for page in [root / "README.md", root / "examples/README.md", *root.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_features_beat_pixels_and_pca_on_few_labels(root, capsys):
    runpy.run_path(root / "examples/few_labels.py", run_name="__main__")
    lines = map(str.split, capsys.readouterr().out.splitlines())
    table = {name: np.array(figures, float) for name, *figures in lines}
    assert (table["DBN"] - np.maximum(table["pixels"], table["PCA"])).mean() > 0.015
