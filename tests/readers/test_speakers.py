import numpy as np
import pytest

from alcurio_gui.data.splits import kept_apart
from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.speakers import speakers_in, suggestions


def rows(ids, **columns):
    header = ",".join(["id", "label", "f0", *columns])
    cells = zip(ids, "ab" * len(ids), np.sqrt(np.arange(len(ids)) + 0.5), strict=False)
    lines = ([*each, *(c[k] for c in columns.values())] for k, each in enumerate(cells))
    return "\n".join([header, *(",".join(map(str, line)) for line in lines)])


@pytest.mark.parametrize(
    ("pattern", "name", "speaker"),
    [
        ("{speaker}_*", "angry/P2_T1_b.wav", "P2"),
        ("{speaker}_*.wav", "P2_T1.WAV", "P2"),
        ("*_{speaker}", "a_b_Zoë.flac", "Zoë"),
        ("*_{speaker}", "a_ann.wav@12.5#2", "ann"),
        ("*-{speaker}-*", "1-ann-3-4", "ann"),
        ("{speaker}_T*", "ann_lee_T1.wav", "ann_lee"),
        ("{speaker}/*", "all/ann/1.wav", "ann"),
        ("{speaker}\\*\\*", "ann/sad/1.wav", "ann"),
        ("{speaker:2}*", "03a01Fa.wav", "03"),
        ("{speaker}_{speaker}_{emotion}", "F_02_sad.wav", "F_02"),
        ("({speaker}) [*", "(ann) [1].wav", "ann"),
        ("*]{speaker}", "[1]ann.wav", "ann"),
        ("{speaker}_*", "noise.wav", None),
    ],
)
def test_a_pattern_finds_the_speaker(pattern, name, speaker):
    assert speakers_in(np.array([name], dtype=object), pattern).to_list() == [speaker]


def test_a_pattern_gives_a_table_its_speakers_and_names_what_it_misses(table):
    text = rows(["ann-1", "ann-2", "bo-1", "bo-2", "noise"])
    data = table(text, speakers="{speaker}-*")
    assert list(data.speakers) == ["ann", "ann", "bo", "bo", ""]
    assert "does not fit 1 name: noise" in data.notes[-1]
    with pytest.raises(AlcurioError, match="fits no name in calls, such as ann-1"):
        table(text, speakers="{speaker}_*")
    with pytest.raises(AlcurioError, match=r"with \{speaker} where"):
        table(text, speakers="*-1")


def test_names_that_may_hold_speakers_get_a_suggestion_but_classes_do_not(table):
    data = table(rows([f"{who}-{k}" for who in ("ann", "bo", "cy") for k in range(4)]))
    assert data.speakers is None
    assert "If ann, bo, cy in the names are people" in data.notes[0]
    assert '--speakers "{speaker}-*"' in data.notes[0]
    assert not table(rows([f"{'ab'[k % 2]}_{k}" for k in range(12)])).notes


def test_the_part_that_says_speaker_is_suggested_first():
    names = [f"take{k}_spk{who}_x.wav" for who in range(3) for k in range(4)]
    assert suggestions(np.array(names, dtype=object))[:2] == ["*_{speaker}_*", "{speaker}_*"]


@pytest.mark.parametrize(
    "names",
    [
        "P1_T1 P1_T2 P2_T1 P2_T2",
        "sad_Spk01 calm_spk_1 sad_spk02 calm_spk02",
        "Speaker-1/a Speaker-1/b Speaker-2/a Speaker-2/b",
        "sub-01_run-1 sub-01_run-2 sub-02_run-1 sub-02_run-2",
    ],
)
def test_names_that_say_who_speaks_need_no_pattern(folder, record, names):
    for name in names.split():
        record(f"{name}.wav")
    data = folder(subfolders="ignore")
    assert np.bincount(data.speaker_codes).tolist() == [2, 2]
    assert folder(subfolders="ignore", speakers="none").speakers is None


@pytest.mark.parametrize("name", ["clip{}_{}", "mp3_{}_{}", "step{}_{}", "p{}x{}", "p{}{}_a"])
def test_other_numbers_in_names_are_not_speakers(table, name):
    assert table(rows([name.format(a, b) for a in (1, 2) for b in (1, 2)])).speakers is None


def test_turns_that_were_cut_beforehand_keep_their_call(folder, record):
    for name in ("call_07_turn1", "call_07_turn2", "call_08_turn1", "call_08_turn2"):
        record(f"{name}.wav")
    assert kept_apart(folder()).startswith("dialogues kept apart")


@pytest.mark.parametrize("names", ["a.wav a.flac b.wav", "wav/a.wav flac/a.flac wav/b.wav"])
def test_one_recording_in_two_formats_is_one_group(folder, record, names):
    for name in names.split():
        record(name)
    assert sorted(np.bincount(folder(subfolders="ignore").groups.codes)) == [1, 2]


def test_unknown_is_nobodys_name(table):
    data = table(rows("wxyz", speaker=["30", "Unknown", "", "UNKNOWN"]))
    assert (list(data.speakers), data.groups.count) == (["30", "", "", ""], 4)


def test_a_split_with_speakers_on_both_sides_is_noted(table):
    sides = ["train", "train", "test", "test"]
    data = table(rows("wxyz", speaker=["ann", "bo", "bo", "cy"], split=sides))
    assert "1 speaker on both sides, which flatters every score: bo." in data.notes[0]
    data = table(rows(["P1_a", "P2_a", "P1_b", "P2_b"], split=sides))
    assert "2 speakers on both sides" in data.notes[-1]


@pytest.mark.parametrize(
    ("names", "likeliest"),
    [
        (["Anna/Take 1.wav", "Anna/Take 2.wav", "Bo/Take 1.wav", "Bo/Take 2.wav"], ["{speaker}/*"]),
        (["train/a.wav", "train/b.wav", "test/c.wav", "test/d.wav"], []),
        ([f"2024-03-0{day} 10.1{k}.22.wav" for day in (1, 2) for k in (1, 2)], []),
        ([f"{who}_2024-03-0{day}.wav" for who in ("al", "bo") for day in (1, 2)], ["{speaker}_*"]),
    ],
)
def test_takes_dates_and_sides_are_not_suggested_as_speakers(names, likeliest):
    assert suggestions(np.array(names, dtype=object))[:1] == likeliest


def test_segments_that_were_cut_beforehand_keep_their_recording(table):
    data = table(rows(["tape_seg001", "tape_seg002", "radio 4_seg001", "radio 4_seg002"]))
    assert list(data.dialogues) == ["tape", "tape", "radio 4", "radio 4"]
    assert table(rows(["a_seg1", "b_seg2", "a_seg3", "b_seg4"])).dialogues is None


@pytest.mark.parametrize(
    "header", ["recording_id", "Session", "videoID", "source file", "call_uuid"]
)
def test_a_column_that_says_what_the_items_were_cut_from_groups_them(table, header):
    text = rows("wxyz", **{header: ["k7", "k7", "k8", "k8"]})
    assert table(text).groups.codes.tolist() == [0, 0, 1, 1]
    assert table(text, role=[f"{header}=ignore"]).groups.count == 4


@pytest.mark.parametrize("header", ["client_id", "Patient", "subj", "ID_speaker", "speaker_label"])
def test_other_names_for_people_give_the_speakers(table, header):
    text = rows("uvwxyz", **{header: [7, 3, 3, 9, 7, 9]})
    data = table(text)
    assert (list(data.speakers), data.feature_names) == (list("733979"), ("f0",))
    assert table(text, role=[f"{header}=ignore"]).speakers is None


def test_a_user_or_a_yes_and_no_never_displaces_the_speakers(table):
    data = table(rows("uvwxyz", user=list("kkllmm"), speaker=list("pqrsss")))
    assert list(data.speakers) == list("pqrsss")
    assert table(rows("uvwxyz", patient=["yes", "yes", "no"] * 2)).speakers is None


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("name", "people"), [("Proband {}", 12), ("{}", 16 * 3)])
def test_groups_that_each_have_one_label_are_kept_apart_under_any_name(table, name, people, seed):
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.arange(6 * people) % people)
    labels = rng.permutation(np.arange(people) % 2)[who]
    lines = (
        f"{name.format(each)},room {rng.integers(9)},{'ab'[label]},{rng.normal()}\n"
        for each, label in zip(who, labels, strict=True)
    )
    data = table(text := "VP,place,label,f0\n" + "".join(lines))
    assert data.feature_names == ("f0",)
    assert len(set(zip(data.groups.codes, who, strict=True))) == data.groups.count == people
    assert table(text, role=["VP=ignore"]).groups.count == len(who)


def test_finer_classes_are_no_groups(table):
    kinds = [f"kind {k % 6}" for k in range(60)]
    assert table(rows([f"u{k}" for k in range(60)], mood_word=kinds)).dialogues is None


def test_a_copy_of_the_rating_that_the_label_was_cut_from_makes_no_groups(table):
    rng = np.random.default_rng(0)
    lines = (f"{k / 10},{k > 30},{k},{rng.normal()}\n" for k in rng.integers(10, 70, 200))
    data = table("arousal,label,tenths,f0\n" + "".join(lines))
    assert (data.feature_names, data.dialogues) == (("f0",), None)


def test_altered_copies_stay_with_their_originals(table):
    names = "wav/a.wav aug/a_noise.wav a_pitch-2_aug1.wav b sp0.9-b car_noise_1 car_noise_2"
    data = table(rows(names.split()))
    assert np.bincount(data.groups.codes).tolist() == [3, 2, 1, 1]
