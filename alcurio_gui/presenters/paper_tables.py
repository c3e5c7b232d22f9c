"""A study's table as a paper prints it, and as LaTeX and Markdown."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from alcurio_gui.files import writing
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.ranking.methods import METHODS
from alcurio_gui.ranking.precision import KS
from alcurio_gui.studies.rank_jobs import over_folds
from alcurio_gui.studies.rank_methods import Findings
from alcurio_gui.studies.report import Result, footnotes, printed_rows
from alcurio_gui.studies.summary import Protocol

_SHOWN_KS = 20, 100
_NAME_WIDTH, _LEAST_WIDTH = 12, 9  # of LaTeX's columns, in characters
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",
    "-": "-{}",  # Two in a row would become a dash.
    "[": "{[}",  # At the start of a row, these two would belong to the line break before it.
    "*": "{*}",
    "−": "$-$",
    "→": r"$\rightarrow$",
    "×": r"$\times$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "ο": "o",  # Omicron, for which LaTeX has no name.
    "λ": r"$\lambda$",  # Unicode spells it lamda.
    "ς": r"$\varsigma$",
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$"
        for letter in "αβγδεζηθικμνξπρστυφχψω"
    },
}


class PaperTable(NamedTuple):
    """Texts only. A row starts with its name, and an interval follows its value in brackets."""

    headings: list[str]
    rows: list[list[str]]
    notes: list[str]

    @property
    def columns(self) -> int:
        """On paper, a last column without a heading goes under the rows' names."""
        return len(self.headings) if self.headings[-1] else len(self.headings) - 1

    @property
    def names(self) -> list[str]:
        """What can be renamed."""
        return list(filter(None, [*(row[0] for row in self.rows), *self.headings]))

    def worded(self, figure: Figure) -> "PaperTable":
        """With the figure's names, and without the notes if it has no caption."""
        rows = [[figure.name_for(name), *cells] for name, *cells in self.rows]
        notes = self.notes if figure.caption else []
        return PaperTable(list(map(figure.name_for, self.headings)), rows, notes)


def comparison_table(results: Sequence[Result], protocol: Protocol) -> PaperTable:
    headings, *rows = printed_rows(results, protocol)
    captions = (part for r in results for part in r.summary.outcomes[0].caption.split(" · "))
    caveats = [f"{part[0].upper()}{part[1:]}." for part in dict.fromkeys(captions) if part]
    return PaperTable(headings, rows, [*footnotes(results, protocol), *caveats])


def methods_table(findings: Findings) -> PaperTable:
    """Each ranking method at the settings that development chose."""
    assert findings.experiment
    splits, rows = findings.experiment.splits, []
    for result in findings.winners:
        method, margin, pairs = result.method
        shown = over_folds(result.precisions[:, [KS.index(k) for k in _SHOWN_KS]]).within(0, 1)
        settings = ("" if each is None else f"{each:,.10g}" for each in (margin, pairs))
        cells = (f"{m:.3f} ({a:.3f} to {b:.3f})" for m, a, b in zip(*shown, strict=True))
        rows.append([METHODS[method], *settings, *cells])
    notes = [
        "Settings chosen on the development set.",
        f"Means with 95% intervals, over {splits.words}.",
        *(["Synthetic data."] if splits.dataset.synthetic else []),
    ]
    return PaperTable(["", "Margin", "Pairs", *(f"P@{k}" for k in _SHOWN_KS)], rows, notes)


def value_and_interval(cell: str) -> tuple[str, str]:
    """Take apart "0.93 (0.92 to 0.94)". A cell without an interval is all value."""
    value, _, interval = cell.partition(" (")
    return value, interval.removesuffix(")")


def as_latex(table: PaperTable) -> str:
    """A table as wide as the line that it stands in, with each interval under its value."""
    count = table.columns

    def stacked(cell: str) -> str:
        return _over(*map(_latex, value_and_interval(cell)))

    def line(name: str, *cells: str) -> str:
        breakable = re.sub(r"(?<=[:=,_])(?=\w)", r"\\allowbreak{}", _latex(name))
        first = _over(breakable, _latex("".join(cells[count - 1 :])))
        return " & ".join([first, *map(stacked, cells[: count - 1])]) + r" \\"

    look = r"\raggedright\arraybackslash\hspace{0pt}"
    columns = "".join(rf">{{\hsize={share:.3f}\hsize{look}}}X" for share in _shares(table))
    notes = [rf"\par\smallskip\raggedright {_latex(' '.join(table.notes))}"] if table.notes else []
    lines = [
        r"% Needs \usepackage{booktabs,tabularx}",
        r"\noindent\begin{minipage}{\linewidth}\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{tabularx}}{{\linewidth}}{{@{{}}{columns}@{{}}}}",
        r"\toprule",
        " & ".join(map(_latex, table.headings[:count])) + r" \\",
        r"\midrule",
        "\n\\addlinespace\n".join(line(*row) for row in table.rows),
        r"\bottomrule",
        r"\end{tabularx}",
        *notes,
        r"\end{minipage}",
    ]
    return "\n".join(lines) + "\n"


def as_markdown(table: PaperTable) -> str:
    """A table with pipes, as GitHub and Pandoc read it."""
    headings, *rows = (list(map(_markdown, row)) for row in (table.headings, *table.rows))
    lines = [f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows)]
    notes = ["", _markdown(" ".join(table.notes))] if table.notes else []
    return "\n".join([*lines, *notes]) + "\n"


MARKUPS = {".tex": as_latex, ".md": as_markdown}


def write_markup(path: Path, table: PaperTable) -> None:
    """The path's suffix says in which of `MARKUPS`."""
    with writing(path) as draft:
        draft.write_text(MARKUPS[path.suffix.lower()](table), encoding="utf-8")


def _shares(table: PaperTable) -> list[float]:
    """The columns' widths, with a mean of 1, so that an interval stays on one line if it can."""

    def width(text: str) -> float:
        return len(text) + 0.7 * sum(map(text.count, "+−>"))  # Signs are wider than digits.

    widths: list[float] = []
    for k in range(1, table.columns):
        parts = (part for row in table.rows for part in value_and_interval(row[k]))
        widths.append(max(_LEAST_WIDTH, *map(width, parts)))
    shares = [round(each * table.columns / (_NAME_WIDTH + sum(widths)), 3) for each in widths]
    return [table.columns - sum(shares), *shares]


def _over(first: str, second: str) -> str:
    """Two lines of LaTeX in one cell, the second smaller."""
    return rf"{first}\newline{{\scriptsize {second}}}" if second else first


def _latex(text: str) -> str:
    return "".join(_LATEX.get(letter, letter) for letter in " ".join(text.split()))


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~^$#]", r"\\\g<0>", " ".join(text.split()))
