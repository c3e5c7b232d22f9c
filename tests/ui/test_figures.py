import re
import sys
from pathlib import Path

import polars as pl
import pypdfium2
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QFileDialog, QLineEdit

from alcurio_gui.cli import main
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.export import ExportDialog
from tests.ui.driver import click, copied_command, pick, pixels, press, type_in


def drawn(path):
    """A figure of any format, at one small size, on which the formats can be compared."""
    if path.suffix == ".pdf":
        with pypdfium2.PdfDocument(path) as document:
            assert document[0].get_width() == pytest.approx(160 / 25.4 * 72, abs=1)
            values = document[0].render(191 / 72, rev_byteorder=True).to_numpy().copy()
    elif path.suffix == ".svg":
        with QPainter(image := QImage(1203, 902, QImage.Format.Format_RGB32)) as painter:
            QSvgRenderer(str(path)).render(painter)
        values = pixels(image)
    else:
        values = pixels(QImage(str(path)))
    return values[:900, :1200, :3].reshape(30, 30, 40, 30, 3).mean(axis=(1, 3))


@pytest.mark.parametrize("plot", ["map", "curve", "zones", "tree", "map --layout unfolded", "cut"])
def test_every_plot_is_the_same_in_every_format_and_gives_its_data(table, tmp_path, plot):
    paths = [tmp_path / f"figure.{suffix}" for suffix in ("png", "svg", "pdf", "csv")]
    for path in paths:
        options = f"--labels 90 --plot {plot} --zone 1 --dpi 191".split()
        assert main(["snapshot", str(table), *options, "--out", str(path)]) == 0
    png, svg, pdf = map(drawn, paths[:3])
    ink = (255 - png).mean()
    assert ink > 0.5
    assert abs(png - svg).mean() < ink / 2
    assert abs(png - pdf).mean() < ink / 2
    assert "<text" in paths[1].read_text()
    assert len(pl.read_csv(paths[3])) > 2


def test_a_figure_has_the_width_and_the_text_size_that_were_asked_for(tmp_path):
    for name in ("f.png", "f.svg"):
        options = ["--labels", "9", "--width", "85", "--height", "60", "--font-size", "7", "--out"]
        assert main(["snapshot", "toy:test=50", *options, str(tmp_path / name)]) == 0
    assert QImage(str(tmp_path / "f.png")).width() == round(85 / 25.4 * 300)
    svg = (tmp_path / "f.svg").read_text()
    units = float(re.search(r'width="85mm".*?viewBox="0 0 (\d+)', svg, re.S)[1])
    size = float(re.search(r'font-size="([\d.]+)"[^>]*>high<', svg)[1])
    assert size * 85 / units / 25.4 * 72 == pytest.approx(7, rel=0.01)


def test_the_copied_command_makes_the_figure_that_the_dialog_saves(
    window, tmp_path, answer_file_dialogs, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    press(window, "B")
    type_in(window.explore.settings.main.controls["alpha"].editor, "0.9")
    press(window, "C")
    press(window, "S")
    press(window, "Ctrl+E")
    dialog = window.findChild(ExportDialog)
    pick(dialog.form.controls["theme"].editor, "dark")
    type_in(dialog.form.controls["dpi"].editor, "100")
    saved = answer_file_dialogs(Path("saved.png"))
    click(dialog.savers["PNG"])
    click(dialog.copy)
    dialog.close()
    assert main(copied_command()) == 0
    assert QImage("figure.png") == QImage(str(saved))


def test_a_plot_with_nothing_to_show_says_why(tmp_path, capsys):
    words = ["snapshot", "toy:test=50", "--strategy", "random", "--plot", "tree"]
    assert main([*words, "--out", str(tmp_path / "f.png")]) == 1
    assert "random makes no zones" in capsys.readouterr().err
    assert main([*words[:4], "--layout", "unfolded", "--out", str(tmp_path / "f.png")]) == 1
    assert "nothing to unfold" in capsys.readouterr().err


def test_an_unfolded_figure_has_every_zone_and_the_first_rule_as_text(table, tmp_path):
    for name in ("f.svg", "f.csv"):
        options = ["--labels", "90", "--layout", "unfolded", "--out", str(tmp_path / name)]
        assert main(["snapshot", str(table), *options]) == 0
    svg, rows = (tmp_path / "f.svg").read_text(), pl.read_csv(tmp_path / "f.csv")
    assert f">{rows['zone'].n_unique()} zones<" in svg
    for zone in rows["zone"].unique():
        assert re.search(rf">(Zone |Next: (zone )?)?{zone}\b", svg)
    assert re.search(r">f\d ≤ −?[\d.]+<", svg)
    assert {"PC1", "PC2", "unfolded_x", "unfolded_y"} <= set(rows.columns)


def test_the_treemap_and_the_colour_for_each_zone_give_the_unfolded_map(table, tmp_path):
    def made(options, name="f.png"):
        words = f"--labels 60 --dpi 72 {options} --out".split()
        assert main(["snapshot", str(table), *words, str(tmp_path / name)]) == 0
        return (tmp_path / name).read_bytes()

    unfolded = made("--layout unfolded")
    assert made("--plot treemap") == made("--tint zones") == unfolded != made("--layout projection")
    assert made("--plot treemap", "f.csv").lstrip(b"\xef\xbb\xbf").startswith(b"zone,items,labels")


def test_the_cut_inspector_calls_a_sum_of_squares_by_its_name(table, tmp_path):
    options = ["--labels", "60", "--plot", "cut", "--zone", "1", "--out", str(tmp_path / "f.svg")]
    assert main(["snapshot", str(table), *options]) == 0
    assert ">sum of squares<" in (tmp_path / "f.svg").read_text()


def test_a_list_grows_to_hold_its_rows(tmp_path):
    def height(labels):
        options = f"--strategy curiosity:split_at=6 --plot tree --labels {labels} --dpi 72 --out"
        assert main(["snapshot", "toy:test=50", *options.split(), str(tmp_path / "a.png")]) == 0
        return QImage(str(tmp_path / "a.png")).height()

    assert height(10) == round(120 / 25.4 * 72) < height(100) / 2


def test_a_figures_numbers_never_replace_the_data(open_window, table, answer_file_dialogs):
    window, before = open_window(table), answer_file_dialogs(table).read_bytes()
    press(window, "Ctrl+E")
    click((dialog := window.findChild(ExportDialog)).savers["CSV"])
    assert "The data was read from" in dialog.status.text()
    assert table.read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the dialog is the system's own")
def test_a_name_with_a_dot_in_it_still_gets_its_suffix(window, tmp_path):
    def type_name():
        dialog = window.findChild(QFileDialog)
        dialog.findChild(QLineEdit).setText(str(tmp_path / "margin 0.25"))
        dialog.accept()

    QTimer.singleShot(0, type_name)
    assert dialogs.ask_to_save(window, "Save", "a.json", "*") == tmp_path / "margin 0.25.json"


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf", "gif", "csv"])
def test_a_full_disk_is_reported_and_the_old_figure_stays(tmp_path, capsys, suffix):
    resource = pytest.importorskip("resource", reason="only Unix can limit the size of a file")
    (path := tmp_path / f"figure.{suffix}").write_bytes(b"a good figure")
    words = ["snapshot", "toy:pool=200,test=50", "--labels", "3", "--dpi", "72", "--out", str(path)]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, limits[1]))
    try:
        status = main(words)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 1
    assert "could not be written" in capsys.readouterr().err
    assert path.read_bytes() == b"a good figure"
    assert list(tmp_path.glob(".alcurio-*")) == []
