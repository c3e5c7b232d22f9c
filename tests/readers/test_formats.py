import zipfile

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from alcurio_gui import load
from alcurio_gui.cli import main
from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.formats import sheet
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source

CLEAN = """\
id,speaker,split,label,arousal,pitch,jitter
007,01,train,Ärger,0.5,1210.5,-0.25
b,01,train,calm,-1,98,5.7e-12
c,02,test,calm,0.25,,3
"""
ROWS = [
    ["id", "speaker", "split", "label", "arousal", "pitch", "jitter"],
    ["007", "01", "train", "Ärger", 0.5, 1210.5, -0.25],
    ["b", "01", "train", "calm", -1, 98, 5.7e-12],
    ["c", "02", "test", "calm", 0.25, None, 3],
]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1210,5", "1.210,5"),
    "thousands spaces": GERMAN.replace("1210,5", "1\xa0210,5"),
    "thousands commas": CLEAN.replace("1210.5", '"1,210.5"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "title": "Calls, March\n\n" + CLEAN,
    "padded title": "Calls;;;;;;\n;;;;;;\n" + GERMAN,
    "separator line": "sep=;\n" + GERMAN,
    "blank rows": CLEAN.replace("\nb", "\n\n  \n,,,,,,\nb") + "\n\n",
    "units": CLEAN.replace("jitter\n", "jitter\n,,,,-,Hz,(%)\n"),
    "totals": CLEAN + "Total,,,,-0.25,1308.5,2.75\n",
    "capitals": CLEAN.replace("id,speaker,split,label,arousal", "ID,Speaker,SPLIT,Label,Arousal"),
    "capitals in cells": CLEAN.replace("train,calm", "TRAIN,calm"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",calm", ', "calm"'),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "NA": CLEAN.replace(",,3", ",NA,3"),
    "infinity": CLEAN.replace(",,3", ",-inf,3"),
    "Praat's undefined": CLEAN.replace(",,3", ",--undefined--,3"),
    "a spreadsheet's error": CLEAN.replace(",,3", ",#DIV/0!,3"),
    "the header again": CLEAN.replace("\nb", "\n" + CLEAN.partition("\n")[0] + "\nb"),
    "NumPy's header": "# " + CLEAN,
    "R's write.table": "\n".join(
        (f'"{number}" ' if number else "") + " ".join(f'"{cell}"' for cell in line.split(","))
        for number, line in enumerate(CLEAN.splitlines())
    ),
    "minus signs": CLEAN.replace(",-", ",−"),
    "separate accents": CLEAN.replace("Ä", "A\u0308"),
}


def assert_is_the_clean_table(data):
    assert list(data.ids) == ["007", "b", "c"]
    assert data.feature_names == ("pitch", "jitter")
    np.testing.assert_array_equal(data.features, [[1210.5, -0.25], [98, 5.7e-12], [np.nan, 3]])
    assert data.targets == ("label", "arousal")
    assert data.labels["label"].counts() == {"calm": 2, "Ärger": 1}
    assert list(data.ratings["arousal"].values) == [0.5, -1, 0.25]
    assert list(data.speakers) == ["01", "01", "02"]
    assert list(data.is_test) == [False, False, True]
    assert "1 missing or infinite value in pitch" in " ".join(data.notes)


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for title, rows in sheets.items():
            page = book.add_worksheet(title)
            for number, row in enumerate(rows):
                page.write_row(number, 0, row)
    return Source(str(path))


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it_equals_the_clean_one(table, way):
    assert_is_the_clean_table(table(SAVED[way]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_is_asked_for(write, encoding):
    source = Source(write("calls.csv", GERMAN, encoding))
    with pytest.raises(NeedsChoice, match=f"--encoding {encoding}") as asked:
        read_source(source)
    assert_is_the_clean_table(read_source(asked.value.answer(source, encoding)))


@pytest.mark.parametrize(("mark", "value"), [("point", 1234), ("comma", 1.234)])
def test_a_number_with_two_readings_is_asked_about(table, mark, value):
    text = "id;pitch\na;1,234\nb;98\n"
    with pytest.raises(NeedsChoice, match='row 2: "1,234" in column pitch'):
        table(text)
    assert table(text, decimal=mark).features[0, 0] == value


def test_a_point_among_decimal_commas_is_not_taken_for_one(table):
    with pytest.raises(NeedsChoice, match=r'"1\.234"'):
        table("id;a;b;c\nx;1.234;0,5;1,5\ny;98;0,25;2,5\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + CLEAN.replace("98", "n/v"), 'row 5: "n/v" in column pitch is not a number'),
        (CLEAN.replace("-1,", "(1),"), r'row 3: "\(1\)" in column arousal'),
        (CLEAN.replace("98", '"9,8"'), "row 3.*lacks the table's decimal point"),
        (CLEAN.replace("98,", ""), "row 3 does not have the header's 7 cells, but 6"),
        (CLEAN.replace("98", "9,8"), "row 3 does not have the header's 7 cells, but 8"),
        ('id,f,text\na,1,"so\nb,2,what\n', "row 2: a quotation mark"),
        ('id,f,text\na,1,"so\nb,2,what\nc,3,now"\n', "row 2: a quotation mark"),
        ("a.wav,angry\nb.wav,calm\n", 'no header: its first row names the recording "a.wav"'),
        (CLEAN.replace("jitter", "pitch"), 'two columns named "pitch"'),
        (CLEAN.partition("\n")[2], "has no header"),
        (CLEAN.partition("\n")[0], "no rows below its header"),
        ("", "is empty"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(table, text, message):
    with pytest.raises(AlcurioError, match=rf"calls\.csv.*{message}"):
        table(text)


@pytest.mark.parametrize(
    "texts", [['"So, he said', "no", 'and left."'], ['"Yes" she said', "no", 'a 5" nail']]
)
def test_quotation_marks_in_a_tsv_files_texts_swallow_no_rows(write, texts):
    rows = (f'"u{k}"\t{text}\t{k}.5\n' for k, text in enumerate(texts))
    data = load(write("calls.tsv", "id\ttext\tf\n" + "".join(rows)))
    assert (list(data.ids), list(data.transcripts)) == (["u0", "u1", "u2"], texts)


@pytest.mark.parametrize("separator", ",\t")
def test_a_quoted_text_may_go_over_several_lines(table, separator):
    data = table('id,f,text\na,1,"so\nwhat"\nb,2,no\n'.replace(",", separator))
    assert list(data.transcripts) == ["so\nwhat", "no"]


@pytest.mark.parametrize(
    "text", ['{"label": {"0": "a", "1": "b"}}', '{\n"u1": {"emo": "a"},\n"u2": {"emo": "b"}\n}']
)
def test_json_that_is_no_list_of_rows_is_not_taken_for_one_item(write, text):
    with pytest.raises(AlcurioError, match="one object, not a list of rows"):
        load(write("calls.json", text))


def test_a_bad_cell_far_down_is_found(table):
    rows = "".join(f"r{row},{row}.5\n" for row in range(3_000))
    with pytest.raises(AlcurioError, match='row 3002: "oops"'):
        table(f"id,f\n{rows}z,oops\n")


def test_a_table_past_the_limit_is_refused_before_it_is_parsed(table, monkeypatch):
    monkeypatch.setattr(sheet, "MOST_CELLS", 1_000)
    monkeypatch.delattr(pl, "read_csv")
    with pytest.raises(AlcurioError, match="limits are 1,000 cells"):
        table("a,b\n" + "1,2\n" * 1_000)


@pytest.mark.parametrize("above", [[], [["Calls"], []]])
def test_a_workbook_equals_the_clean_table(tmp_path, above):
    assert_is_the_clean_table(read_source(workbook(tmp_path / "a.xlsx", calls=above + ROWS)))


def test_text_among_a_workbooks_numbers_costs_them_no_digits(tmp_path):
    rows = [*ROWS[:3], ["c", "02", "test", "calm", 0.25, "NA", " 3"]]
    assert_is_the_clean_table(read_source(workbook(tmp_path / "a.xlsx", calls=rows)))


def test_a_workbooks_texts_keep_their_thousands_beside_decimal_commas(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "calls.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["f", "g", "h"], ["1,5", "2.039", 0.125], ["2,25", "7", 3]]):
            sheet.write_row(number, 0, row)
    with pytest.raises(NeedsChoice, match="two ways"):
        load(path)
    assert load(path, decimal="comma").features[0].tolist() == [1.5, 2039, 0.125]


def test_a_workbooks_one_table_is_found_and_several_are_asked_about(tmp_path):
    assert_is_the_clean_table(
        read_source(workbook(tmp_path / "a.xlsx", about=[["Hi"], ["x"]], b=ROWS))
    )
    source = workbook(tmp_path / "b.xlsx", old=ROWS[:2], new=ROWS)
    with pytest.raises(NeedsChoice) as asked:
        read_source(source)
    assert list(asked.value.choices) == ["old", "new"]
    assert_is_the_clean_table(read_source(asked.value.answer(source, "new")))


def test_a_stray_cell_at_the_end_of_a_sheet_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        page = book.add_worksheet()
        page.write("A1", "id")
        page.write("XFD1048576", 1)
    with pytest.raises(AlcurioError, match="1,048,576 rows of 16,384 columns"):
        read_source(Source(str(tmp_path / "a.xlsx")))


def test_parquet_equals_the_clean_table(tmp_path):
    pl.DataFrame(ROWS[1:], ROWS[0], orient="row").write_parquet(tmp_path / "a.parquet")
    assert_is_the_clean_table(read_source(Source(str(tmp_path / "a.parquet"))))


def test_a_parquet_column_of_vectors_gives_a_feature_each(tmp_path):
    columns = {"id": [7, 9], "e": [[0.5, 1.5], [2.5, 3.5]], "sound": [b"x", b"y"]}
    pl.DataFrame(columns).write_parquet(tmp_path / "a.parquet")
    data = read_source(Source(str(tmp_path / "a.parquet")))
    assert (list(data.ids), data.features.tolist()) == (["7", "9"], columns["e"])
    assert "column sound holds Binary" in data.notes[0]


def test_arff_takes_quoted_names_and_question_marks(write, said):
    header = "@RELATION r\n@attribute name string\n@attribute 'f 0' numeric\n@attribute class{a,b}"
    data = read_source(Source(write("a.arff", f"{header}\n\n@data\n\n'x, 1',0.5,a\n'y',?,?\n")))
    assert (list(data.ids), data.feature_names, said(data)) == (["x, 1", "y"], ("f 0",), ["a", ""])
    np.testing.assert_array_equal(data.features[:, 0], [0.5, np.nan])


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.arff", "a.wav"])
def test_a_file_that_is_no_table_is_named(write, name):
    with pytest.raises(AlcurioError, match=name):
        read_source(Source(write(name, "not what it seems")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("stated", [(), "cp1252"])
def test_a_byte_order_mark_settles_the_encoding(write, encoding, stated):
    assert_is_the_clean_table(load(write("a.txt", "\ufeff" + GERMAN, encoding), encoding=stated))


def test_an_encoding_belongs_to_one_table(write, said, capsys):
    old = write("old.csv", "id,speaker\na,Zoë\n", "cp1252")
    new = write("new.csv", "id,label\na,fâché\n")
    with pytest.raises(NeedsChoice, match=r"--encoding old\.csv=cp1252") as asked:
        read_source(source := Source(new, join=[old], encoding="cp1252"))
    answered = read_source(asked.value.answer(source, "old.csv=cp1252"))
    for data in (answered, load(old, join=[new], encoding="cp1252")):
        assert (list(data.speakers), said(data)) == (["Zoë"], ["fâché"])
    assert main(["info", "--encoding", "cp1252", old, "--join", new]) == 0
    assert "fâché" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(table, name):
    with pytest.raises(AlcurioError, match=f'no encoding "{name}"'):
        table(CLEAN, encoding=name)


def test_arff_is_read_under_any_name(table, said):
    data = table(
        "% by hand\n@relation r\n@attribute f numeric\n@attribute class {a}\n@data\n.5,a\n"
    )
    assert (data.features.tolist(), said(data)) == ([[0.5]], ["a"])


def with_far_cell(tmp_path, cell, value, declared=None):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        page = book.add_worksheet("calls")
        for number, row in enumerate(ROWS):
            page.write_row(number, 0, row)
        page.write(cell, value, book.add_format({"bold": True}))
    with (
        zipfile.ZipFile(tmp_path / "a.xlsx") as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(f"A1:{cell}".encode(), declared or b"A1:G4"))
    return tmp_path / "b.xlsx"


@pytest.mark.parametrize("cell", ["Z1048576", "H1048576", "XFD2000"])
def test_a_stray_cell_is_refused_whatever_size_the_sheet_declares(tmp_path, monkeypatch, cell):
    monkeypatch.delattr("fastexcel.read_excel")
    with pytest.raises(AlcurioError, match=r'sheet "calls" reaches over .* The limit'):
        load(with_far_cell(tmp_path, cell, "x"))


def test_a_stray_cell_near_the_table_is_no_item(tmp_path, caplog):
    data = load(with_far_cell(tmp_path, "K30", "check this"))
    assert_is_the_clean_table(data)
    assert "only a stray cell: 30" in data.notes[0]
    assert not caplog.records


def test_a_workbook_named_csv_is_refused_with_the_cause(tmp_path):
    workbook(tmp_path / "a.csv", calls=ROWS)
    with pytest.raises(AlcurioError, match="is a workbook"):
        load(tmp_path / "a.csv")


def test_mere_formatting_far_away_is_no_stray_cell(tmp_path):
    assert_is_the_clean_table(load(with_far_cell(tmp_path, "XFD1048576", None, b"A1:XFD1048576")))


def test_a_stray_cell_in_an_ods_file_is_refused(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    gap = '<table:table-cell table:number-columns-repeated="99"/>'
    rows = (
        f"<table:table-row>{cell}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="899998">{gap}</table:table-row>'
        f"<table:table-row>{gap}{cell}</table:table-row>"
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("content.xml", f'<table:table table:name="calls">{rows}</table:table>')
    with pytest.raises(AlcurioError, match="900,000 rows of 100 columns"):
        load(tmp_path / "a.ods")


MERGED = [  # Each None but those of the blank row and of the last pitch is under a merged cell.
    ["id", "speaker", "label", "pitch"],
    ["a", "Ann", "calm", 5.7e-12],
    ["b", None, None, None],
    [None, None, None, None],
    ["c", None, "angry", 3],
    ["d", "Bo", None, 4],
    ["e", None, "calm", None],
]
SPANS = {(1, 1): 4, (5, 1): 2, (1, 2): 2, (4, 2): 2, (1, 3): 2}  # rows, by the first cell


def assert_is_unmerged(data):
    labels = data.labels["label"]
    assert list(data.speakers) == ["Ann", "Ann", "Ann", "Bo", "Bo"]
    assert [labels.classes[c] for c in labels.codes] == ["calm", "calm", "angry", "angry", "calm"]
    np.testing.assert_array_equal(data.features[:, 0], [5.7e-12, 5.7e-12, 3, 4, np.nan])


@pytest.mark.parametrize(("top", "left", "title"), [(0, 0, ""), (2, 1, ""), (3, 2, "Calls")])
def test_each_row_of_a_merged_cell_has_its_value(tmp_path, top, left, title):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("about").merge_range("A1:A9", "Hello")
        page = book.add_worksheet("calls")
        if title:
            page.merge_range(1, left, 2, left + 3, title)
        for (row, column), rows in SPANS.items():
            page.merge_range(top + row, left + column, top + row + rows - 1, left + column, "")
        for number, row in enumerate(MERGED):
            page.write_row(top + number, left, row)
    assert_is_unmerged(load(tmp_path / "a.xlsx"))


def test_each_row_of_a_merged_cell_in_an_ods_file_has_its_value(tmp_path):
    def cell(value, span):
        if value is None:
            return "<table:covered-table-cell/>"
        kind = "string" if isinstance(value, str) else "float"
        content = f'office:{"string-" if kind == "string" else ""}value="{value}"'
        spanned = f'table:number-rows-spanned="{span}"'
        return f'<table:table-cell office:value-type="{kind}" {content} {spanned}/>'

    rows = (
        "".join(cell(value, SPANS.get((r, c), 1)) for c, value in enumerate(row))
        for r, row in enumerate(MERGED)
    )
    table = "".join(
        f"<table:table-row><table:table-cell/>{r}</table:table-row>" for r in ["", *rows]
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<table:table table:name="calls">{table}</table:table>')
    assert_is_unmerged(load(tmp_path / "a.ods"))


@pytest.mark.parametrize("above", [[], ["Voice"]])
def test_names_merged_over_a_header_of_two_rows_make_no_item(tmp_path, above):
    """The other row has units, or a heading over the features."""
    names = ["f0", "f1", "f2", "f3"]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        page = book.add_worksheet()
        page.merge_range("A1:A2", "id")
        page.merge_range("B1:B2", "label")
        page.write_row("C1", above or names)
        page.write_row("C2", names if above else ["Hz"] * 4)
        page.write_row("A3", ["a", "calm", 1, 2, 3, 4])
        page.write_row("A4", ["b", "angry", 5, 6, 7, 9])
    data = load(tmp_path / "a.xlsx")
    assert (list(data.ids), data.targets, list(data.feature_names)) == (
        ["a", "b"],
        ("label",),
        names,
    )
