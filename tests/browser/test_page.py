"""Reports of every shape open cleanly, fit a phone, and keep the user's text as text."""

from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from tables import cells, downloaded, read, write

MARKUP = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture(scope="module")
def suite(mirtle):
    return mirtle("simulate", "--models", 40, "--items", 1200)


def assert_sound(page, folder):
    """No figure is broken, in the page or as a file, and the page does not scroll sideways."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(
        "!/NaN|undefined/.test(document.querySelector('main').innerHTML)"
    )
    files = list((folder / "figures").iterdir())
    assert len(files) == page.locator(".picture svg").count() > 0
    for path in files:
        assert (
            ElementTree.parse(path).getroot().tag == "{http://www.w3.org/2000/svg}svg"
        )


@pytest.mark.parametrize("width", [360, 820, 1366])
def test_the_demo_fits_the_screen(show, demo, width):
    assert_sound(show(demo, width), demo)


def assert_accessible(page):
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()


@pytest.mark.parametrize("width", [390, 1366])
def test_the_demo_is_accessible_and_legible(show, demo, width):
    model, other = (row["model"] for row in read(demo / "model_scores.csv")[:2])
    page = show(demo, width, f"#models?model={model}&against={other}")
    page.click("#drop")
    assert_accessible(page)
    scales = "[...document.querySelectorAll('.picture:not([hidden]) svg')]"
    scales += ".filter(svg => svg.checkVisibility()).map(svg => svg.getScreenCTM().a)"
    assert 12 * min(page.evaluate(scales)) >= 11.5


SHAPES = {
    "no construct": (lambda i, row: {"construct": ""}, []),
    "one construct": (lambda i, row: {"construct": "skill"}, []),
    "many constructs": (lambda i, row: {"construct": row["benchmark"]}, []),
    "some unstated": (lambda i, row: {"construct": row["construct"] * (i > 200)}, []),
    "one benchmark": (
        lambda i, row: {"benchmark": "all", "construct": ""},
        ["--dims", 1],
    ),
    "one dimension": (lambda i, row: {}, ["--dims", 1]),
    "200 benchmarks": (lambda i, row: {"benchmark": f"b{i // 6}"}, []),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_of_suite(show, mirtle, suite, tmp_path, shape):
    change, options = SHAPES[shape]
    items = [row | change(i, row) for i, row in enumerate(read(suite / "items.csv"))]
    table = write(tmp_path / "items.csv", items)
    out = mirtle("audit", suite / "responses.csv", "--items", table, *options)
    page = show(out, 390, "#items?list=all")
    assert page.text_content("#count") == "1 to 15 of 1,200"
    assert page.locator("#detail circle").count() >= 40
    if not any(item["construct"] for item in items):
        assert "claim" not in "".join(page.locator(".badge").all_text_contents())
    assert page.locator(".line").count() == len({item["benchmark"] for item in items})
    assert_sound(page, out)


def test_markup_and_formulas_stay_text(show, mirtle, suite, tmp_path):
    text = f'=1+1,"{MARKUP}"\nsecond line'
    models = [
        row | {"model": MARKUP + row["model"]} for row in read(suite / "responses.csv")
    ]
    items = [
        row
        | {"text": text}
        | {name: MARKUP + row[name] for name in ["benchmark", "construct"]}
        for row in read(suite / "items.csv")
    ]
    responses, table = (
        write(tmp_path / "r.csv", models),
        write(tmp_path / "i.csv", items),
    )
    out = mirtle("audit", responses, "--items", table)
    page = show(out)
    assert page.text_content("#detail blockquote") == text
    assert page.text_content("#detail circle title").startswith(MARKUP)
    assert page.text_content(".name").startswith(MARKUP)
    assert page.locator("img").count() == 0
    assert downloaded(page)[0]["text"] == "'" + text
    assert_sound(page, out)


def test_a_menu_switches_figures(show, demo):
    page = show(demo)
    page.select_option("#leaderboard select", "logic")
    assert (
        page.locator("#leaderboard svg:visible .x-title").text_content()
        == "Rank on logic"
    )


def test_printing_unfolds_every_benchmark(show, demo):
    page = show(demo, view="#items?benchmark=bias-qa")
    assert page.locator(".line:visible").count() < 16
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.locator(".line:visible").count() == 16
    assert "benchmark: bias-qa" in page.inner_text("#filters:visible")


@pytest.mark.parametrize(("models", "variants"), [(2, 2), (70, 12)])
def test_a_comparison_of_pipelines(show, mirtle, tmp_path, models, variants):
    def score(m, v, i):
        collapsed = (m, v) == (0, 1)
        return int(not collapsed and i < 90 - m * 50 / models)

    rows = [
        {
            "model": f"m{m}",
            "variant": f"v{v}",
            "item": i,
            "benchmark": b,
            "score": score(m, v, i),
        }
        for m in range(models)
        for v in range(variants)
        for i in range(100)
        for b in "ab"
    ]
    out = mirtle("pipelines", write(tmp_path / "long.csv", rows))
    page = show(out, 390)
    assert (
        page.text_content("h1")
        == "The pipeline changes the ranking on 2 of 2 benchmarks"
    )
    page.select_option("#leaders select", "b")
    assert page.locator("#leaders caption:visible").text_content().startswith("b,")
    pairs = [row for row in read(out / "pipeline_pairs.csv") if row["benchmark"] == "a"]
    flipped = sum(row["status"] == "flipped" for row in pairs)
    assert page.text_content("#pairs caption").startswith(f"{flipped} pair")
    assert_accessible(page)
    page.locator("#pairs a").first.click()
    assert " swap places" in page.text_content("#pairs h3")
    assert len(cells(page, "#pairs")) == variants
    assert_sound(page, out)
