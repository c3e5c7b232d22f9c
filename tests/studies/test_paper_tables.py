import shutil
import subprocess

import pypdfium2
import pytest

from alcurio_gui.cli import main
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.presenters.paper_tables import PaperTable, as_latex, as_markdown

NAMES = [r"[a] \input{x} 5% & $1", "*b* #2 ~^ x--y | <i>", "α 0.5 → σ\nf0_mean"]
LONG = "curiosity:alpha=0.25,split_at=100"
TABLE = PaperTable(
    ["", "A", "B", "C", ""],
    [
        [name, *["−0.0123 (−0.0234 to +0.0012)"] * 3, "no clear difference"]
        for name in [*NAMES, LONG]
    ],
    ["95% intervals."],
)


def test_markdown_keeps_a_name_in_its_cell_and_as_text():
    lines = as_markdown(TABLE).splitlines()
    assert lines[:2] == ["|  | A | B | C |  |", "| --- " * 5 + "|"]
    assert [line.split(" | ")[0] for line in lines[2:5]] == [
        r"| \[a\] \\input{x} 5% \& \$1",
        r"| \*b\* \#2 \~\^ x--y \| \<i\>",
        r"| α 0.5 → σ f0\_mean",
    ]
    assert lines[6:] == ["", "95% intervals."]


def test_latex_escapes_what_it_would_obey():
    latex = as_latex(TABLE)
    assert r"{[}a] \textbackslash{}input\{x\} 5\% \& \$1\newline" in latex
    assert r"$\alpha$ 0.5 $\rightarrow$ $\sigma$ f0\_\allowbreak{}mean" in latex
    assert latex.isascii()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_sets_the_table_within_a_column_and_prints_the_names(tmp_path):
    printed = "".join(typeset(TABLE, tmp_path).split())
    assert r"[a]\input{x}5%&$1" in printed
    assert "x--y|<i>" in printed


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_in_one_column_of_a_paper_each_interval_stays_on_its_line(tmp_path):
    cells = ["0.9211 (0.9126 to 0.9295)", "231 (174 to >250)", "+0.0181 (−0.0361 to +0.0723)"]
    table = TABLE._replace(rows=[["uncertainty", *cells, "no clear difference"]])
    printed = typeset(table, tmp_path).replace(" ", "")
    assert all(each in printed for each in ("0.9126to0.9295", "174to>250", "0.0361to+0.0723"))


def typeset(table, tmp_path):
    """The text that LaTeX prints of a table in a column of 85 mm."""
    start = r"\documentclass{article}\usepackage{booktabs,tabularx}\textwidth=85mm\begin{document}"
    (tmp_path / "a.tex").write_text(f"{start}\n{as_latex(table)}\\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "a.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log
    with pypdfium2.PdfDocument(tmp_path / "a.pdf") as document:
        return document[0].get_textpage().get_text_range()


def test_a_name_may_hold_an_equals_sign_and_start_like_another():
    figure = Figure(rename=("curiosity:alpha=0.25=Curious", " random = p=1 "))
    names = "curiosity:alpha=0.25", "curiosity", "random", "rand", ""
    assert list(map(figure.name_for, names)) == ["Curious", "curiosity", "p=1", "rand", ""]


def test_a_goal_that_is_not_held_is_printed_as_a_bound_with_its_note(tmp_path):
    options = "--budget 12 --repeats 2 --goal 0.9999 --jobs 1 --figures none --out"
    assert main(["compare", "toy:pool=100,test=200", *options.split(), str(tmp_path)]) == 0
    latex, markdown = ((tmp_path / f"summary.{kind}").read_text() for kind in ("tex", "md"))
    assert latex.count(r"& \textgreater{}12 &") == markdown.count(r"| \>12 |") == 2
    assert "the goal was not yet held" in latex
