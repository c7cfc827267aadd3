import re
import runpy

import numpy as np
import pytest


def test_the_manuals_snippets(root, tmp_path, monkeypatch):
    """They run as one script. A line `EXPRESSION  # about X` must come within 0.03 of X."""
    for folder in ("examples", "models"):
        (tmp_path / folder).symlink_to(root / folder)
    monkeypatch.chdir(tmp_path)
    snippets = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL)
    claim = r"assert (\1) == approx(\2, abs=0.03)"
    script, claims = re.subn(r"(?m)^(.+?) +# about (\S+)$", claim, "\n".join(snippets))
    assert claims > 0
    exec(script, {"approx": pytest.approx})


def test_features_beat_pixels_and_pca_on_few_labels(root, capsys):
    runpy.run_path(root / "examples/few_labels.py", run_name="__main__")
    lines = map(str.split, capsys.readouterr().out.splitlines())
    table = {name: np.array(figures, float) for name, *figures in lines}
    assert (table["DBN"] - np.maximum(table["pixels"], table["PCA"])).mean() > 0.015
