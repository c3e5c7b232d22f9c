import numpy as np
import pytest

from alcurio_gui import load
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import writing
from alcurio_gui.project.tables import dataset_columns, write_table
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    columns = {"=name": ["=1+1", "-2", "@x", None], "n": np.array([-1.5, np.nan, 2, 3])}
    write_table(tmp_path / "a.csv", columns)
    assert (tmp_path / "a.csv").read_text() == "'=name,n\n'=1+1,-1.5\n-2,\n'@x,2.0\n,3.0\n"


def test_a_place_that_cannot_be_written_gives_a_message_and_no_leftovers(tmp_path):
    (tmp_path / "a.csv").mkdir()
    with pytest.raises(AlcurioError, match=r"a\.csv could not be written"):
        write_table(tmp_path / "a.csv", {"n": [1]})
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_a_data_set_reads_back_the_same(tmp_path):
    rows = "".join(
        f"={n}+1,a.wav,{n}.5,{n + 1},{'LR'[n % 2]},-s{n % 2},{'test' if n else 'train'},"
        f'"\'=so, ""{n}""",+x{n % 2},{n},{n % 3 or ""},{n},{n / 7}\n'
        for n in range(6)
    )
    header = "id,file,start,end,channel,speaker,split,text,kind,heat_a,heat_b,rank,valence\n"
    (tmp_path / "a.csv").write_text(header + rows)
    rules = ["kind=label", "heat*=vote:heat", "rank=feature", "valence=feature"]
    before = read_source(Source(str(tmp_path / "a.csv"), role=rules))
    write_table(tmp_path / "b.csv", dataset_columns(before))
    after = read_source(Source(str(tmp_path / "b.csv")))

    def facts(data):
        labels, rating = data.labels["kind"], data.ratings["heat"]
        items = [data.ids, data.features, data.speakers, data.is_test, data.transcripts]
        parts = [vars(part) for part in (data.audio, labels, rating.votes)]
        return [data.targets, data.feature_names, rating.values, *items, *parts]

    np.testing.assert_equal(facts(after), facts(before))
    assert (after.ids[0], after.labels["kind"].classes) == ("=0+1", ("+x0", "+x1"))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_a_table_is_written_in_the_format_that_its_name_says(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    write_table(path, {"id": ["=1+1", "007"], "label": ["@a", ""], "x": np.array([0.5, np.nan])})
    start = {".csv": b"id,", ".tsv": b"id\t", ".xlsx": b"PK", ".parquet": b"PAR1"}[suffix]
    assert path.read_bytes().startswith(start)
    data = load(path)
    assert (data.ids.tolist(), data.labels["label"].classes) == (["=1+1", "007"], ("@a",))
    np.testing.assert_array_equal(data.features[:, 0], [0.5, np.nan])


def test_a_name_that_promises_another_format_is_refused(tmp_path):
    with pytest.raises(AlcurioError, match="must end in"):
        write_table(tmp_path / "a.json", {"id": ["a"]})
    assert list(tmp_path.iterdir()) == []


def test_a_draft_is_made_in_the_folder_itself_with_the_usual_permissions(tmp_path):
    (usual := tmp_path / "usual").touch()
    with writing(tmp_path / "a.csv") as draft:
        assert (draft.parent, draft.stat().st_mode) == (tmp_path, usual.stat().st_mode)
