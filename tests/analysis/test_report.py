"""The report's files, and the page in a real browser."""

import csv
import json
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from opgain_analysis import ReportError, build_report
from support.report_folders import grid, write_sweep

from opgain.cli import main

MARKUP = "<b id=mine>a & b</b>"
FORMULA = "=1+$x^$"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# Runs in a page of its own, since the report allows no script.
INSPECTOR = """<iframe src="report.html" width="1100" height="800"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document;
  document.querySelector("pre").textContent = JSON.stringify({
    sections: [...page.querySelectorAll("section")].map(s => [s.id, s.offsetTop]),
    images: [...page.images].map(image => image.naturalWidth),
    requests: frames[0].performance.getEntriesByType("resource").map(entry => entry.name),
    links: [...page.querySelectorAll("[src], [href]")].map(e => (e.src || e.hash || e.href)[0]),
    anchors: [...page.links].every(link => page.querySelector(link.hash)),
    markup: page.getElementById("mine") !== null,
    overflow: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    text: page.body.innerText,
  });
};
</script>"""


def write(folder, fast=1000):
    points = grid(workload=[MARKUP, FORMULA], accel=["none", "mulgf"], seed=[1, 2])
    return write_sweep(
        folder,
        points,
        lambda point: (2000 if point["accel"] == "none" else fast) + point["seed"],
        {"accel": "none"},
        title=MARKUP,
    )


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("résultats et plus"))
    build_report(folder)
    return folder


@pytest.fixture
def folder(drawn, tmp_path):
    return shutil.copytree(drawn, tmp_path / "copy")


def ages(folder):
    return {file.name: file.stat().st_mtime_ns for file in folder.glob("figures/*.p??")}


def test_each_figure_has_a_png_a_pdf_and_its_data(drawn):
    for name in ("speedup", "cycles", "ipc"):
        assert (drawn / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (drawn / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        with (drawn / "tables" / f"{name}.csv").open(encoding="utf-8") as file:
            assert {row["workload"] for row in csv.DictReader(file)} >= {MARKUP, f"'{FORMULA}"}


def test_only_figures_that_changed_or_are_missing_are_drawn_again(folder):
    before = ages(folder)
    (folder / "figures" / "ipc.pdf").unlink()
    build_report(folder)
    assert {name for name in before if ages(folder)[name] != before[name]} == {"ipc.png", "ipc.pdf"}
    build_report(write(folder, fast=500))
    assert all(ages(folder)[name] != before[name] for name in before)


def test_a_stale_figure_goes_and_the_users_own_stays(folder):
    (folder / "figures" / "mine.png").write_bytes(b"")
    build_report(write_sweep(folder, grid(accel=["none"]), lambda point: "It crashed."))
    assert list(ages(folder)) == ["mine.png"]


class _Answer(HTMLParser):
    found = None

    def handle_data(self, data):
        if self.lasttag == "pre" and self.found is None:
            self.found = json.loads(data)


@pytest.mark.skipif(not CHROMIUM, reason="needs Debian's package chromium")
def test_the_page_alone_works_in_a_browser(drawn, tmp_path):
    shutil.copy(drawn / "report.html", tmp_path)
    (tmp_path / "inspector.html").write_text(INSPECTOR)
    options = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--allow-file-access-from-files",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
    ]
    command = [CHROMIUM, *options, (tmp_path / "inspector.html").as_uri()]
    answer = _Answer()
    answer.feed(subprocess.run(command, capture_output=True, text=True, timeout=180).stdout)
    page = answer.found
    top_down = [name for name, _ in sorted(page["sections"], key=lambda section: section[1])]
    assert top_down == ["findings", "figures", "provenance"]
    assert len(page["images"]) == 3
    assert min(page["images"]) >= 700
    assert page["requests"] == []
    assert set(page["links"]) == {"d", "#"}  # data: addresses, and places in the page
    assert page["anchors"]
    assert not page["markup"]
    assert not page["overflow"]
    assert page["text"].startswith(MARKUP)
    assert "geometric mean of the speed-up over accel = none is 2.00×" in page["text"]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("results.csv", ",cycles,", ",ticks,", "has no column 'cycles'"),
        ("results.csv", ",cycles,", ", Cycles ,", "heading ' Cycles ' in place of 'cycles'"),
        ("results.csv", ",2001,", ",many,", "text among the numbers of column 'cycles'"),
        ("manifest.json", '"axes"', '"axe"', "has no 'axes'"),
        ("manifest.json", '"format": 1', '"format": 2', "has format 2"),
    ],
)
def test_a_damaged_folder_is_named(tmp_path, file, old, new, message):
    path = write(tmp_path) / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ReportError, match=message):
        build_report(tmp_path)


def test_the_command_draws_the_users_plot(folder, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["report", str(folder), "--y", "cycles", "--x", "accel", "--facet", "workload"])
    assert capsys.readouterr().out == f"{folder / 'report.html'}\n"
    assert (folder / "tables" / "cycles.csv").read_text().startswith("workload,accel,cycles,")


def test_the_command_refuses_a_folder_that_is_not_an_output(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["report", str(tmp_path)])
    assert "is not an output folder" in capsys.readouterr().err
