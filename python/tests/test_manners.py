"""Errors, warnings, display, threads, Ctrl-C and the installed command."""

import os
import re
import signal
import subprocess
import sys
import threading
import typing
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


def test_every_option_of_every_command_is_a_keyword(command, audited):
    names = re.findall(r"^  ([a-z]+)  +[A-Z]", command("--help").stdout, re.MULTILINE)
    names = set(names) - {"completions", "man"}
    assert len(names) == 13
    for name in names:
        flags = re.findall(
            r"^ +(?:-\w, )?--([\w-]+)(?: <|  |$)", command(name, "--help").stdout, re.MULTILINE
        )
        # These belong to a process or to `save`, and `--replay` is a function.
        apart = {"quiet", "help", "fail_on", "force", "replay"}
        apart |= set() if name == "import" else {"out", "format"}
        apart |= {"threads"} if name == "predict" else set()
        function = getattr(mirtle, name)
        hints = typing.get_type_hints(function, {**vars(mirtle._api), "DataFrame": pd.DataFrame})
        keywords = set(hints) & {"baseline", "fdr", "threads"}
        if "options" in hints:
            keywords |= set(typing.get_args(hints["options"])[0].__annotations__)
        flags = {flag.replace("-", "_") for flag in flags} - apart
        assert flags <= keywords if name == "demo" else flags == keywords, name

        # The library takes each of them: it gets as far as finding nothing to work on.
        nothing = dict.fromkeys(keywords)
        if name in ("audit", "fit", "validate", "shorten", "pipelines", "versus", "import"):
            with pytest.raises(mirtle.UsageError, match="no responses"):
                function([], **nothing)
    assert mirtle.next_items(audited, **dict.fromkeys(_options.NextOptions.__annotations__)).ids
    with pytest.raises(mirtle.UsageError, match="models= must be"):
        mirtle.simulate(**dict.fromkeys(_options.SimulateOptions.__annotations__) | {"models": 0})


@pytest.mark.parametrize(
    ("command_line", "python"),
    [
        ("pass --family graded, or --dims auto.", 'pass family="graded", or dims="auto".'),
        (
            "pass --transpose if so; raise --max-iterations",
            "pass transpose=True if so; raise max_iterations=",
        ),
        ("with --construct BENCHMARK=NAME.", 'with construct={"BENCHMARK": "NAME"}.'),
        (
            "--construct 'xs test=safety' or --scale 1:10",
            'construct={"xs test": "safety"} or scale=(1, 10)',
        ),
        (
            "--scale [BENCHMARK=]LOW:HIGH, --missing -1",
            'scale={"BENCHMARK": (LOW, HIGH)}, missing=-1',
        ),
        ("choose another --out, or pass --force", "choose another path, or pass force=True"),
        (
            '"a --dims 2" is no score; lm-eval\'s --samples',
            '"a --dims 2" is no score; lm-eval\'s --samples',
        ),
    ],
)
def test_options_are_spelled_as_keywords(command_line, python):
    assert str(mirtle.InputError(command_line)) == python


def test_messages_name_keywords(wide, audited):
    with pytest.raises(mirtle.InputError, match='family="graded"') as caught:
        mirtle.fit(wide * 4 + 1)
    assert "--" not in str(caught.value) + repr(audited)


def test_figures_show_in_a_notebook(audited, tmp_path):
    audited.save(tmp_path)
    assert {path.stem for path in (tmp_path / "figures").iterdir()} == set(audited.figures)
    svg = audited.figures["heat-map"]._repr_svg_()
    assert svg + "\n" == (tmp_path / "figures/heat-map.svg").read_text()


def test_a_users_file_is_replaced_only_by_force(audited, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(mirtle.OutputError, match="report.html(.|\n)*force=True"):
        audited.save(tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"
    assert audited.save(tmp_path, force=True) == audited.save(tmp_path)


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
    # A job in the background starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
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
