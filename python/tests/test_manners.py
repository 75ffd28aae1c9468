"""Errors, warnings, display, threads, Ctrl-C and the installed command."""

import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mirtle
from mirtle import _options

ENDLESS = {"dims": 8, "tolerance": 0, "max_iterations": 10**9}


def test_errors_have_classes(wide, audited, tmp_path):
    with pytest.raises(mirtle.InputError, match="no such file"):
        mirtle.audit(tmp_path / "absent.csv")
    with pytest.raises(mirtle.InputError, match='responses.*"maybe" is not a score'):
        mirtle.fit(wide.assign(extra="maybe"))
    with pytest.raises(mirtle.InputError):
        mirtle.fit(pd.DataFrame())
    with pytest.raises(mirtle.InputError, match="2 dimensions"):
        mirtle.fit(np.zeros(5))
    with pytest.raises(mirtle.FitError):
        mirtle.fit(np.ones((5, 5)))
    (tmp_path / "file").touch()
    with pytest.raises(mirtle.OutputError):
        audited.save(tmp_path / "file")
    with pytest.raises(TypeError, match="not int"):
        mirtle.fit(3)
    with pytest.raises(TypeError, match="dimensions"):
        mirtle.fit(wide, dimensions=2)


@pytest.mark.parametrize(
    "option",
    [{"fdr": 2}, {"dims": 0}, {"dims": -1}, {"family": "5pl"}, {"threads": 0}, {"construct": "a"}],
)
def test_a_bad_option_is_named(wide, option):
    with pytest.raises(mirtle.UsageError, match=next(iter(option))):
        mirtle.audit(wide, **option)


@pytest.mark.parametrize(
    ("name", "function", "options"),
    [
        ("audit", mirtle.audit, _options.AuditOptions),
        ("validate", mirtle.validate, _options.ValidateOptions),
        ("shorten", mirtle.shorten, _options.ShortenOptions),
        ("pipelines", mirtle.pipelines, _options.PipelineOptions),
    ],
)
def test_every_flag_is_a_keyword(command, name, function, options):
    flags = re.findall(
        r"^ +(?:-\w, )?--([\w-]+)(?: <|$)", command(name, "--help").stdout, re.MULTILINE
    )
    keywords = {flag.replace("-", "_") for flag in flags}
    assert keywords - {"out", "format", "quiet", "help", "fail_on"} == set(options.__annotations__)
    with pytest.raises(mirtle.UsageError, match="no responses"):
        function([], **dict.fromkeys(options.__annotations__))


def test_warnings_point_at_the_caller(wide):
    with pytest.warns(mirtle.MirtleWarning, match="had not converged") as caught:
        fit = mirtle.fit(wide, dims=2, max_iterations=1)
    assert [str(warning.message) for warning in caught] == fit.warnings
    assert {warning.filename for warning in caught} == {__file__}


def test_markup_stays_text_in_a_notebook(wide, items):
    result = mirtle.audit(wide, items=items.replace({"code": "<b>code"}), dims=2)
    assert "<b>code" in repr(result)
    assert "&lt;b&gt;code" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    assert "<b>code" not in result.html()


def test_notes_are_shown(wide):
    fit = mirtle.fit(wide.assign(easy=1), dims=2)
    assert any("constant" in note for note in fit.notes)
    assert "note: " in repr(fit)


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_stops_a_fit(suite):
    """The timer fires only if the fit has let go of the interpreter's lock."""
    mirtle.fit(suite / "responses.csv", dims=2)
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        mirtle.fit(suite / "responses.csv", **ENDLESS)
    assert len(mirtle.fit(suite / "responses.csv", dims=2).models) == 60


def test_the_command_runs_outside_the_checkout(command, tmp_path):
    assert "measures_other" in command("demo", "--out", tmp_path).stdout
    assert (tmp_path / "report.html").stat().st_size > 0
    assert command("--version").stdout.split() == ["mirtle", mirtle.__version__]
    assert "no such file" in command("audit", "absent.csv", status=1).stderr
    command("audit", "--no-such-option", status=2)


def test_the_command_does_not_wait_for_pandas(tmp_path):
    check = "import sys, mirtle.__main__; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], cwd=tmp_path, check=True)


@pytest.mark.filterwarnings("ignore::mirtle.MirtleWarning")
def test_the_manual_runs(suite, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    for name in ("responses.csv", "items.csv"):
        (tmp_path / name).write_bytes((suite / name).read_bytes())
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})  # noqa: S102
    assert (tmp_path / "audit/report.html").exists()
