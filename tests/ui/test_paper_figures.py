import os
import re
import subprocess
import sys
from html import unescape
from operator import methodcaller

import polars as pl
import pytest
from PySide6.QtGui import QImage

from alcurio_gui.cli import main
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.presenters.paper_tables import PaperTable
from alcurio_gui.ui import figures
from alcurio_gui.ui.export import ExportDialog
from alcurio_gui.ui.plots.printed_table import PrintedTable
from tests.ranking.speakers import rated, saved
from tests.ui.driver import click, copied_command, pick, pixels, press, settle, type_in, wait_until

COMPARE = "compare toy:pool=200,test=100 --budget 12 --repeats 2 --jobs 1"


def texts(path):
    return [unescape(t) for t in re.findall(r">([^<]+)</text>", path.read_text(encoding="utf-8"))]


@pytest.fixture
def snapshot(tmp_path):
    def made(*options, name="f.svg"):
        words = ["snapshot", "toy:pool=300,test=100", "--labels", "40", "--budget", "40", *options]
        assert main([*words, "--out", str(tmp_path / name)]) == 0
        return tmp_path / name

    return made


@pytest.mark.parametrize("plot", ["map", "curve", "both"])
def test_the_caption_can_be_left_out(snapshot, plot):
    assert "starts from one label" in " ".join(texts(snapshot("--plot", plot)))
    assert "starts from" not in " ".join(texts(snapshot("--plot", plot, "--no-caption")))


def test_curves_and_axes_can_be_renamed_and_scores_left_out(snapshot):
    options = "--plot", "curve", "--rename", "random=Passive, p=1 <b>", "--rename", "AUC=Test AUC"
    scored = texts(snapshot(*options))
    assert any(re.fullmatch(r"Passive, p=1 <b> +0\.\d{3}", text) for text in scored)
    assert {"Passive, p=1 <b>", "curiosity", "Test AUC"} <= set(
        texts(snapshot(*options, "--no-scores"))
    )


def test_limits_set_the_ends_of_the_axes(snapshot):
    limits = ["--x-min", "20", "--x-max", "30", "--y-min", "2", "--y-max", "6"]
    for plot in ("curve", "map"):
        numbers = [
            float(t) for t in texts(snapshot("--plot", plot, *limits)) if re.fullmatch(r"[\d.]+", t)
        ]
        across, up = [n for n in numbers if n >= 20], [n for n in numbers if 1 < n < 20]
        assert (min(across), max(across)) == (20, 30)
        assert (min(up), max(up)) == (2, 6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--plot curve --rename randon=x", 'The names here are: "random", "curiosity"'),
        ("--plot curve --rename random", "OLD=NEW"),
        ("--plot curve --y-min 1 --y-max 0", "from 1 to 0"),
        ("--plot curve --y-min 90", "The y axis would run from 90"),
        ("--layout unfolded --x-max 3", "no axes"),
    ],
)
def test_a_setting_that_cannot_be_followed_is_refused(tmp_path, capsys, options, message):
    words = f"snapshot toy:pool=300,test=50 --labels 40 {options} --out".split()
    assert main([*words, str(tmp_path / "f.pdf")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "f.pdf").exists()


def test_each_curve_has_its_own_dashes_unless_they_are_turned_off(snapshot):
    def dashes(*more):
        svg = snapshot("--plot", "curve", "--beside=--strategy uncertainty", *more).read_text()
        return set(re.findall(r'stroke-dasharray="([\d.,]+)"', svg))

    assert (len(dashes()), len(dashes("--no-patterns"))) == (2, 0)  # The first of three is solid.


@pytest.mark.parametrize(
    "options",
    [
        "--layout projection",
        "--layout unfolded",
        "--plot curve",
        "--plot both --layout unfolded",
        "--plot cut --zone 1",
        "--layout projection --height 60 --no-caption",
    ],
)
def test_at_85_mm_the_plot_has_most_of_the_space(table, tmp_path, monkeypatch, options):
    shares = []

    def measure(view, device, scale=1):
        shares.append(figures.plot_share(view))

    monkeypatch.setattr(figures, "_paint", measure)
    words = f"--labels 60 --width 85 {options} --out".split()
    assert main(["snapshot", str(table), *words, str(tmp_path / "f.svg")]) == 0
    assert shares[0] > 0.5


@pytest.mark.parametrize(("width", "points"), [(40, 12), (85, 9), (85, "auto"), (160, 9)])
def test_a_table_keeps_every_number_whole_at_any_width(tmp_path, qapp, width, points):
    cells = [
        "0.9312 (0.9288 to 0.9335)",
        "12,040 (10,500 to >20,000)",
        "−0.0123 (−0.0171 to −0.0075)",
    ]
    rows = [[f"curiosity, α 0.{k}, split at 100", *cells, "worse than random"] for k in (1, 2)]
    table = PaperTable(
        ["", "Area (mean balanced accuracy)", "Labels", "Against random", ""], rows, ["A note."]
    )
    subject, figure = (
        (PrintedTable, methodcaller("show_table", table)),
        Figure(width=width, font_size=points, dpi=100),
    )
    figures.save(subject, figure, tmp_path / "t.svg")
    words = " ".join(texts(tmp_path / "t.svg")).split()
    assert sorted(words) == sorted(
        " ".join(
            [*table.headings, *table.notes, *(re.sub("[()]", "", c) for r in rows for c in r)]
        ).split()
    )
    figures.save(subject, figure, tmp_path / "t.png")
    ink = pixels(QImage(str(tmp_path / "t.png")))[..., :3].min(axis=2) < 200
    assert ink.any()
    assert not ink[:, -1].any()


def test_the_dialog_and_its_command_agree_on_names_limits_and_caption(
    window, tmp_path, answer_file_dialogs, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    press(window, "C")
    press(window, "S")
    press(window, "Ctrl+E")
    dialog = window.findChild(ExportDialog)
    pick(dialog.form.controls["plot"].editor, "curve")
    type_in(dialog.form.controls["dpi"].editor, "80")
    type_in(dialog.names.controls["random"].editor, "Passive; a=0")
    type_in(dialog.wording.controls["y_min"].editor, "-0.5")
    click(dialog.wording.controls["caption"].editor)
    answer_file_dialogs(tmp_path / "saved.svg")
    click(dialog.savers["SVG"])
    answer_file_dialogs(tmp_path / "saved.png")
    click(dialog.savers["PNG"])
    click(dialog.copy)
    assert not dialog.savers["LaTeX"].isVisible()
    dialog.close()
    assert any(text.startswith("Passive; a=0") for text in texts(tmp_path / "saved.svg"))
    assert {"--no-caption", "--y-min=-0.5"} <= set(command := copied_command())
    assert main(command) == 0
    assert QImage("figure.png") == QImage("saved.png")


def test_the_window_exports_the_comparisons_table_whole_at_85_mm_and_as_markup(
    window, tmp_path, answer_file_dialogs
):
    window.show_compare()
    settle(window)
    compare = window.workspace
    type_in(compare.protocol.controls["repeats"].editor, "2")
    wait_until(lambda: compare.worker.is_idle and compare.standings.done == compare.standings.total)
    press(window, "Ctrl+E")
    dialog = compare.findChild(ExportDialog)
    pick(dialog.form.controls["plot"].editor, "table")
    type_in(dialog.form.controls["width"].editor, "85")
    type_in(dialog.names.controls["uncertainty"].editor, "least_sure")
    for kind, name in (
        ("SVG", "t.svg"),
        ("LaTeX", "t.tex"),
        ("Markdown", "t.md"),
        ("CSV", "t.csv"),
    ):
        answer_file_dialogs(tmp_path / name)
        click(dialog.savers[kind])
    dialog.close()
    gain = compare.standings.entries[2].summary.gain
    drawn = " ".join(texts(tmp_path / "t.svg")).replace("−", "-")
    assert "least_sure" in drawn
    for number in (f"{each:+.4f}" for each in gain):
        assert number in drawn
        for name in ("t.tex", "t.md", "t.csv"):
            assert number[1:] in (tmp_path / name).read_text(encoding="utf-8")


def test_compare_writes_its_figures_and_its_table_under_the_new_names(tmp_path, capsys):
    options = "--sweep alpha=0,1 --figures svg --no-scores --rename random=R&D --rename nobody=x"
    assert main([*f"{COMPARE} {options} --out".split(), str(tmp_path)]) == 0
    assert {"R&D", "curiosity alpha=0", "curiosity alpha=1"} <= set(texts(tmp_path / "curves.svg"))
    assert "α" in texts(tmp_path / "heat_map.svg")
    assert "\nR\\&D & 0." in (tmp_path / "summary.tex").read_text(encoding="utf-8")
    assert "\n| R\\&D | 0." in (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert '"nobody=x" renames nothing' in capsys.readouterr().err


def test_a_narrow_heat_map_shrinks_its_numbers_and_cuts_none(tmp_path):
    options = "--sweep alpha=0,0.25,0.5,0.75,1 --figures svg --width 45 --font-size 10 --out"
    assert main([*f"{COMPARE} {options}".split(), str(tmp_path)]) == 0
    areas = [t for t in texts(tmp_path / "heat_map.svg") if re.fullmatch(r"[01]\.\d{3}", t)]
    assert len(areas) == 5


def test_the_precision_figure_has_the_svm_at_its_own_margin_as_the_table_does(tmp_path):
    data, out = saved(rated(each=12, features=4, noise=1), tmp_path / "rated.csv"), tmp_path / "out"
    options = "--margin 0 0.3 0.6 --pairs 50 --rounds 2 --figures svg --out"
    assert main(["rank", str(data), *options.split(), str(out)]) == 0
    margins = dict(pl.read_csv(out / "summary.csv").select("method", "margin").rows())
    caption = " ".join(texts(out / "precision.svg"))
    assert margins["svm"] != margins["rank-svm"]
    assert f"Margin {margins['rank-svm']:g} ({margins['svm']:g} for the SVM)," in caption
    svm = pl.read_csv(out / "precision.csv").filter(method="svm", margin=margins["svm"], k=100)
    assert re.search(rf" SVM\s+{svm['precision'].item():.1%}", caption)


def test_rank_writes_its_figures_with_limits_in_per_cent(tmp_path):
    rows = (f"{k % 10},{k % 17 / 17 + k % 3 / 9},{k % 7},{k % 17 / 8 - 1}" for k in range(200))
    (data := tmp_path / "rated.csv").write_text("\n".join(["speaker,f,g,arousal", *rows]))
    options = "--target arousal --margin 0.2 --pairs 50 --figures svg --y-min 20 --y-max 60 --out"
    out = tmp_path / "out"
    assert main(["rank", str(data), *options.split(), str(out)]) == 0
    assert {path.stem for path in out.glob("*.svg")} == {"precision", "retention", "sweep"}
    marks = [text for text in texts(out / "precision.svg") if re.fullmatch(r"\d+%", text)]
    assert (marks[0], marks[-1]) == ("20%", "60%")
    assert "| Rank-SVM | 0.2 | 50 | " in (out / "summary.md").read_text(encoding="utf-8")


def test_without_qt_compare_writes_its_tables_and_says_why_there_is_no_figure(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.delattr("alcurio_gui.ui.study_figures", raising=False)
    monkeypatch.delitem(sys.modules, "alcurio_gui.ui.study_figures", raising=False)
    monkeypatch.setitem(sys.modules, "PySide6.QtGui", None)
    (tmp_path / "curves.pdf").write_bytes(b"old")
    assert main([*COMPARE.split(), "--out", str(tmp_path)]) == 0
    notes = capsys.readouterr().err
    assert "No figure was drawn. Qt cannot start" in notes
    assert "curves.pdf is left from an earlier run" in notes
    assert {"summary.csv", "summary.tex", "summary.md"} <= {p.name for p in tmp_path.iterdir()}


def test_compare_draws_without_the_screen_that_the_environment_names(tmp_path):
    words = [sys.executable, "-m", "alcurio_gui", *COMPARE.split(), "--out", str(tmp_path)]
    platform = {} if sys.platform == "win32" else {"QT_QPA_PLATFORM": "none-such"}
    done = subprocess.run(words, env=os.environ | platform, capture_output=True, text=True)
    assert done.returncode == 0
    assert all(line.startswith("note: ") for line in done.stderr.splitlines())
    assert (tmp_path / "curves.pdf").read_bytes().startswith(b"%PDF")
