import subprocess
import sys

import numpy as np
import pytest

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.names import Role, by_name
from alcurio_gui.readers.preview import preview
from alcurio_gui.readers.source import Source
from alcurio_gui.speech.extraction import FEATURE_SETS

FOUR = "id,label,f\na,anger,1\nb,fear,3\nc,joy,2\nd,,7\n"


@pytest.mark.parametrize(
    ("role", "headers"),
    [
        (Role.ID, "ID utt_id name"),
        (Role.FILE, "File FileName audio_path wav"),
        (Role.SPEAKER, "SPEAKER SpkrID speaker_name ActorID"),
        (Role.LABEL, "Label emotion class voted_emotion"),
        (Role.RATING, "Arousal valence_mean score sentiment"),
        (Role.VOTE, "arousal_r1 rater2_valence rater1 annotator_b"),
        (Role.IGNORE, "Unnamed:0 index Nr. frameTime session_id speaker_age arousal_std"),
        (Role.FEATURE, "f0_mean mfcc_sma[1]_max hammarberg_index emotion2vec_3 z_score duration"),
    ],
)
def test_names_suggest_roles(role, headers):
    assert {by_name(header).role for header in headers.split()} == {role}


def test_row_numbers_and_text_are_no_features_and_the_user_is_told(table):
    rows = "".join(f"{row},{5 - row},f,{row % 2}\n" for row in range(5))
    data = table(",lfd,gender,errors\n" + rows)
    assert data.feature_names == ("errors",)
    assert list(data.ids) == list("01234")
    assert "lfd (it numbers the rows), gender (text)" in data.notes[0]
    assert list(data.details["gender"]) == ["f"] * 5


def test_the_user_overrides_roles_by_name_or_pattern(table, said):
    rules = ["M[*=ignore", "m[2]=feature", "q=label", "arousal=feature"]
    data = table("m[1],m[2],q,arousal\n1,2,01,4\n5,6,02,8\n", role=rules)
    assert (data.feature_names, said(data)) == (("m[2]", "arousal"), ["01", "02"])


@pytest.mark.parametrize(("rule", "message"), [("g=label", 'no column "g"'), ("f=x", "The roles")])
def test_a_mistyped_rule_is_refused(table, rule, message):
    with pytest.raises(AlcurioError, match=message):
        table(FOUR, role=[rule])


def test_blank_and_na_are_unlabelled_but_none_is_a_class(table, said):
    assert said(table("label,f\nNone,1\nNA,2\n,3\n1.0,4\n1,5\n")) == ["None", "", "", "1", "1"]


def test_spellings_of_a_class_are_one_class_and_the_user_is_told(table):
    data = table("label,f\ncalm,1\nCalm ,2\ncalm,3\ncalm.,4\n")
    assert data.labels["label"].counts() == {"calm": 4}
    assert '"Calm" as "calm"' in data.notes[0]


def test_a_repeated_row_is_left_out_but_a_repeated_id_is_refused(table):
    data = table(FOUR + "a,anger,1\n")
    assert (len(data), data.notes) == (4, ("calls.csv: left out 1 row that repeated another.",))
    with pytest.raises(AlcurioError, match='row 6: "a" is also in row 2'):
        table(FOUR + "a,anger,2\n")


def test_opensmiles_constant_name_is_no_id(table):
    assert list(table("name;f\n'unknown';0.5\n'unknown';1.5\n").ids) == ["0", "1"]


@pytest.mark.parametrize(
    ("sides", "is_test"),
    [("train dev Test1", [0, 0, 1]), ("train dev train", [0, 1, 0]), ("train train NA", None)],
)
def test_a_split_holds_out_its_test_side_or_else_its_development_side(table, sides, is_test):
    data = table("split,f\n" + "".join(f"{side},1\n" for side in sides.split()))
    assert is_test == (None if data.is_test is None else data.is_test.tolist())
    assert data.notes


def test_a_class_that_only_the_test_set_has_is_pointed_out(table):
    text = "split,label,f\ntrain,a,1\ntrain,b,5\ntest,a,2\ntest,,7\n"
    assert not table(text).notes
    assert "only the test set has the label c," in table(text + "test,c,3\n").notes[0]


def test_an_unknown_side_of_a_split_is_refused(table):
    with pytest.raises(AlcurioError, match='row 3: "tset" in column split'):
        table("split,f\ntrain,1\ntset,2\n")


@pytest.mark.parametrize(
    "text",
    [
        "id,rater,arousal,f,time\na,r1,1,9,3\nb,r1,5,8,4\na,r2,2,9,5\nb,r2,,8,6\n",
        "id,arousal_r1,arousal_r2,f\na,1,2,9\nb,5 - High,NA,8\n",
    ],
    ids=["a row per rating", "a column per rater"],
)
def test_single_ratings_are_kept_beside_their_mean(table, text):
    data = table(text)
    rating = data.ratings["arousal"]
    assert (data.targets, data.features.tolist()) == (("arousal",), [[9], [8]])
    assert list(rating.values) == [1.5, 5]
    votes = zip(rating.votes.items, rating.votes.raters, rating.votes.values, strict=True)
    assert list(votes) == [(0, "r1", 1), (0, "r2", 2), (1, "r1", 5)]


def test_raters_columns_can_be_named_by_the_user(table):
    data = table("id,x,y\na,1,2\n", role=["x=vote:valence", "y=vote:valence"])
    assert list(data.ratings["valence"].votes.raters) == ["x", "y"]


def test_raters_labels_go_by_majority_and_a_tie_is_unlabelled(table, said):
    data = table("id,rater1,rater2,rater3\na,sad,calm,sad\nb,sad,calm,\n")
    assert said(data) == ["sad", ""]
    assert "tied on the label of 1 item" in data.notes[0]


def test_a_joined_table_is_matched_however_it_spells_the_files(table, write, said):
    labels = write("labels.csv", "FileName,emotion,size\nC:\\x\\B.WAV,sad,1\na,calm,2\nq,sad,3\n")
    data = table("file,f\nwav/a.wav,1\nwav/b.wav,2\nwav/c.wav,3\n", join=[labels])
    assert (said(data), data.feature_names) == (["calm", "sad", ""], ("f",))
    assert "no row for 1 item: wav/c.wav" in data.notes[-2]
    assert "1 row of labels.csv matched no single item: q" in data.notes[-1]


def test_a_name_that_fits_two_files_labels_neither(table, write, said):
    labels = write("labels.csv", "file,label\n1.wav,sad\n2.wav,calm\n")
    assert said(table("file,f\na/1.wav,1\nb/1.wav,2\nb/2.wav,3\n", join=[labels])) == [
        "",
        "",
        "calm",
    ]


def test_files_decide_a_join_where_each_table_numbers_its_own_rows(table, write, said):
    labels = write("labels.csv", "id,file,label\n1,b.wav,sad\n2,a.wav,calm\n")
    assert said(table("id,file,f\n1,a.wav,1\n2,b.wav,2\n", join=[labels])) == ["calm", "sad"]


def test_items_numbered_afresh_in_each_test_are_joined_on_both_columns(table, write):
    scores = write("scores.csv", "test,item,score\n8,1,5\n8,2,6\n")
    data = table("test,item,f\n7,01,1\n7,02,2\n8,01,3\n8,02,4\n", join=[scores])
    assert (data.ids[0], data.feature_names) == ("7/01", ("f",))
    np.testing.assert_array_equal(data.ratings["score"].values, [np.nan, np.nan, 5, 6])


def test_tables_with_nothing_in_common_are_refused(table, write):
    with pytest.raises(AlcurioError, match='look like "x" and "a"'):
        table(FOUR, join=[write("labels.csv", "id,arousal\nx,1\n")])


@pytest.mark.parametrize(
    ("rules", "classes"),
    [
        (["negative=Anger, fear"], ["negative", "negative", "joy", ""]),
        (["anger=fear", "other=*"], ["anger", "anger", "other", ""]),
        (["=joy"], ["anger", "fear", "", ""]),
    ],
)
def test_classes_merge(table, said, rules, classes):
    assert said(table(FOUR, merge=rules)) == classes


def test_merging_a_class_that_is_not_there_lists_those_that_are(table):
    with pytest.raises(AlcurioError, match=r'no class "angry".*anger, fear, joy'):
        table(FOUR, merge=["negative=angry"])


def test_a_declared_scale_must_hold_the_ratings(table):
    text = "arousal,f\n2,1\n6,2\n"
    rating = table(text, scale=["Arousal=1:7:4"]).ratings["arousal"]
    assert (rating.scale, rating.centre) == ((1, 7), 4)
    with pytest.raises(AlcurioError, match="6, outside the scale 1:5"):
        table(text, scale=["arousal=1:5"])


def test_dialogue_variables_follow_each_speaker_in_time(table):
    data = table(
        "call_id,speaker,start,transcript\n"
        "1,u,0:20,I want my money back!\n"
        "1,u,0:10,i want my money back\n"
        "1,agent,0:15,I want my money back?\n"
        "1,u,0:30,my money please\n"
        "1,u,1:10,please send money\n"
        "2,u,3,\n"
    )
    expected = {
        "turn_rank": [3, 1, 2, 4, 5, 1],
        "elapsed_time": [10, 0, 5, 20, 60, 0],
        "word_count": [5, 5, 5, 3, 3, np.nan],
        "full_repetition": [1, 0, 0, 0, 0, np.nan],
        "partial_repetition": [0, 0, 0, 2 / 3, 0, np.nan],
        "reformulation": [0, 0, 0, 0, 2 / 3, np.nan],
    }
    assert data.feature_names == tuple(expected)
    np.testing.assert_array_equal(data.features.T, list(expected.values()))


def test_a_preview_shows_a_table_that_reading_refuses(write):
    source = Source(write("a.csv", FOUR + "a,joy,n/v\n"), join=[write("b.csv", "id,n\na,1\nb,4\n")])
    with pytest.raises(AlcurioError):
        read_source(source)
    main, joined = preview(source, rows=2)
    assert [(c.header, c.role, c.why, c.cells, c.classes) for c in main.columns] == [
        ("id", Role.ID, "by its name", ("a", "b"), ()),
        ("label", Role.LABEL, "by its name", ("anger", "fear"), ("anger", "fear", "joy")),
        ("f", Role.FEATURE, "numbers", ("1", "3"), ()),
    ]
    assert (main.rows, joined.columns[1].role) == (5, Role.IGNORE)


def test_the_toy_needs_no_heavy_import():
    code = (
        "import sys, alcurio_gui; alcurio_gui.load('toy');"
        "print({'polars', 'scipy', 'sklearn', 'soundfile'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_feature_set_can_be_chosen():
    assert Source.declared()["set"].words == tuple(FEATURE_SETS)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ("0 1 2 -1 1", "0 1 2"),
        ("sad -1 calm unlabeled", "calm sad"),
        ("0 1 -100 1", "0 1"),
        ("0 1 1 0 1" + " -1" * 6, "0 1"),
        ("-1 1 -1 -1", "-1 1"),
        ("-2 -1 0 1 2", "-1 -2 0 1 2"),
        ("-1 0 1 " * 6, "-1 0 1"),
        ("-1 " * 6 + "0 " * 6 + "1 " * 6, "-1 0 1"),
    ],
)
def test_minus_one_is_unlabelled_unless_it_is_a_class(table, labels, classes):
    data = table("label\n" + "\n".join(labels.split()))
    assert sorted(data.labels["label"].classes) == classes.split()


def test_minus_one_is_asked_about_where_it_could_be_either(table):
    text = "label\n" + "-1\n0\n-1\n-1\n1\n" * 4
    with pytest.raises(NeedsChoice, match="--minus-one unlabelled"):
        table(text)
    assert table(text, minus_one="unlabelled").labels["label"].counts() == {"0": 4, "1": 4}
    assert table(text, minus_one="class").labels["label"].counts()["-1"] == 12


@pytest.mark.parametrize(
    ("ratings", "unrated"), [("1 4 7 -1", 1), ("-2 3 -999", 1), ("-1 0 1 2", 0), ("-1 1", 0)]
)
def test_a_mark_outside_a_ratings_scale_is_unrated(table, ratings, unrated):
    data = table("arousal\n" + "\n".join(ratings.split()))
    assert np.isnan(data.ratings["arousal"].values).sum() == unrated


def test_several_test_sets_are_named_and_one_can_be_chosen(table):
    text = "id,Split_Set,f\na,Train,1\nb,Test1,4\nc,Test2,2\n"
    assert "Test1, Test2 are scored together" in table(text).notes[0]
    data = table(text, test_set="test2")
    assert (list(data.ids), list(data.is_test)) == (["a", "c"], [False, True])
    with pytest.raises(AlcurioError, match="It has: Test1, Test2"):
        table(text, test_set="Test3")


def test_ids_and_dialogues_that_start_afresh_in_each_split_are_told_apart(table):
    rows = [f"{u},{d},{side},0.5\n" for side in ("train", "test") for d in "01" for u in "012"]
    data = table("Utterance_ID,Dialogue_ID,split,f\n" + "".join(rows))
    assert (len(set(data.ids)), len(set(data.dialogues))) == (12, 4)


def test_ids_that_start_afresh_in_a_small_test_set_are_told_apart(table):
    rows = [f"{i},{side},0.5\n" for side, n in (("train", 20), ("test", 3)) for i in range(n)]
    assert len(table("id,split,f\n" + "".join(rows))) == 23


def test_an_id_that_many_different_items_share_is_asked_about(write):
    source = Source(write("a.csv", "id,f\n" + "".join(f"{i // 3},{i}.5\n" for i in range(9))))
    with pytest.raises(NeedsChoice, match="--role id=speaker") as asked:
        read_source(source)
    assert "rater" not in str(asked.value)
    assert len(set(read_source(asked.value.answer(source, "id=speaker")).speakers)) == 3
