import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest
import pytorch_optimizer
import spectral_sphere
import torch

DOCS = Path(__file__).parents[3] / "docs"


def test_the_examples_in_docstrings_run():
    names = [f"spectral_sphere.{module.name}" for module in pkgutil.iter_modules(spectral_sphere.__path__)]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["spectral_sphere", *names]]
    assert sum(result.attempted for result in results) > 0
    assert not any(result.failed for result in results)


@pytest.mark.parametrize("page", ["../README.md", "python.md", "auditing.md"])
def test_the_sessions_in_the_manual_run(page):
    sessions = re.findall(r"```pycon\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    test = doctest.DocTestParser().get_doctest("\n".join(sessions), {}, page, page, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert result.attempted > 0
    assert not result.failed


@pytest.mark.parametrize("factory", [pytorch_optimizer.SpectralSphere, torch.optim.Muon])
def test_the_manual_shows_what_the_audit_finds(factory):
    """The digits of bfloat16 arithmetic depend on the processor, so only the words are compared."""

    def words(text):
        return re.sub(r"\d[\d.e-]*", "#", text)

    findings = spectral_sphere.audit_optimizer(factory, profile="coarse").table.split("\ncase ")[0]
    assert words(findings.strip()) in words((DOCS / "auditing.md").read_text(encoding="utf-8"))
