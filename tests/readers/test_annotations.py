import json

import pympi
import pysubs2
import pytest
from praatio import textgrid

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.annotations.parsing import read_annotation_file
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.loading import load
from alcurio_gui.readers.source import Source

SAID = [(0, 1, "is that the bank?"), (2, 2.5, "is that the bank?")]
MOODS = [(0, 1, "calm"), (2, 2.5, "angry")]
SRT = "1\n00:00:00,000 --> 00:00:01,000\n<i>is that</i>\nthe bank?\n\n"
SRT += "2\n00:00:02,000 --> 00:00:02,500\nis that the bank?\n"
WHISPER = {
    "call.wav.srt": SRT,
    "call.en.vtt": "WEBVTT\n\nfirst\n00:00.000 --> 00:01.000 align:start\nis that the bank?\n\n"
    "NOTE no words\n\nsecond\n00:02.000 --> 00:02.500\nis that the bank&#63;\n",
    "call.json": json.dumps(
        {"segments": [{"start": a, "end": b, "text": f" {t}"} for a, b, t in SAID]}
    ),
    "call.tsv": "start\tend\ttext\n0\t1000\tis that the bank?\n2000\t2500\tis that the bank?\n",
}


@pytest.fixture(autouse=True)
def call(record):
    record("call.wav", "##..#...")


@pytest.fixture
def grid(tmp_path):
    def grid(name="call.TextGrid", form="long_textgrid", /, **tiers):
        document = textgrid.Textgrid(0, 4)
        for tier, entries in tiers.items():
            document.addTier(textgrid.IntervalTier(tier, entries, 0, 4))
        (tmp_path / name).parent.mkdir(exist_ok=True)
        document.save(str(tmp_path / name), form, includeBlankSpaces=True)
        return tmp_path / name

    return grid


def times(data):
    return list(zip(data.audio.starts, data.audio.ends, strict=True))


@pytest.mark.parametrize("names", [*zip(WHISPER), tuple(WHISPER)])
def test_transcripts_give_turns_and_dialogue_variables(folder, write, names):
    paths = [write(name, WHISPER[name]) for name in names]
    for data in (folder(), folder(join=paths[0]), load(paths[0])):
        assert (times(data), list(data.transcripts)) == ([(0, 1), (2, 2.5)], [SAID[0][2]] * 2)
        features = dict(zip(data.feature_names, data.features.T.tolist(), strict=True))
        assert (features["tone"], features["full_repetition"]) == ([1, 0.5], [0, 1])
    assert all(name in " ".join(folder().notes) for name in names)


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_plainly_named_tiers_need_no_question(folder, grid, said, form, encoding):
    people = [(0, 1.5, "Zoë"), (1.5, 4, "Bo")]
    path = grid("call.TextGrid", form, text=SAID, Emotion=MOODS[1:], speaker=people, phones=MOODS)
    path.write_bytes(path.read_text("utf-8").strip().replace("\n", "\r\n").encode(encoding))
    data = folder(turns="text")
    assert (said(data), list(data.speakers)) == (["", "angry"], ["Zoë", "Bo"])
    assert "tiers not used: phones" in data.notes[0]
    assert data.inputs == (path,)


def test_a_turn_without_a_label_is_still_a_turn(folder, grid, said):
    grid(transcript=SAID, emotion=[(1.9, 2.5, "angry")])
    data = folder()
    assert (times(data), said(data)) == ([(0, 1), (1.9, 2.5)], ["", "angry"])
    assert all(data.transcripts)


def test_an_unclear_tier_is_asked_about(folder, grid, said):
    grid(text=SAID, Stimmung=MOODS)
    with pytest.raises(NeedsChoice, match=r'"Stimmung" has texts such as "calm"') as asked:
        folder()
    assert "Stimmung=label" in asked.value.choices
    assert said(folder(tier="Stimmung=label")) == ["calm", "angry"]
    assert folder(tier="*=ignore").targets == ()
    with pytest.raises(AlcurioError, match=r"no tier \"stimung\".*Stimmung"):
        folder(tier="Stimung=label")


def test_a_tier_for_each_speaker_keeps_overlapping_turns_apart(folder, grid, said):
    tiers = {"Ann": [(0, 1, "is that the bank?")], "Bo": [(0.1, 1, "yes it is")]}
    grid(**tiers, **{"emotion@Bo": [(0, 1, "calm")]})
    data = folder(tier="*=participant")
    found = zip(data.speakers, data.transcripts, said(data), strict=True)
    assert sorted(found) == [("Ann", "is that the bank?", ""), ("Bo", "yes it is", "calm")]


def test_different_boundaries_are_asked_about(folder, grid, said):
    grid(text=SAID, emotion=[(0, 3, "angry")])
    with pytest.raises(NeedsChoice, match="--turns text"):
        folder()
    assert said(folder(turns="text")) == ["angry", "angry"]
    assert list(folder(turns="emotion").transcripts) == ["is that the bank? is that the bank?"]


def test_an_aligners_words_can_be_joined_into_turns(folder, grid):
    grid(words=[(0, 0.4, "good"), (0.5, 1, "day"), (2, 2.5, "bye")], phones=[(0, 0.1, "g")])
    with pytest.raises(NeedsChoice, match="--turns pauses"):
        folder()
    data = folder(turns="pauses")
    assert (times(data), list(data.transcripts)) == ([(0, 1), (2, 2.5)], ["good day", "bye"])


def test_labelled_clips_stay_whole_beside_their_subtitles(folder, write, said):
    write("call.srt", SRT)
    write("labels.csv", "file,emotion\ncall.wav,sad\n")
    data = folder()
    assert (list(data.ids), said(data)) == (["call.wav"], ["sad"])
    assert list(data.transcripts) == ["is that the bank? is that the bank?"]


def test_files_that_complete_each_other_are_used_together_and_rivals_are_asked_about(
    folder, write, grid, said
):
    write("call.srt", SRT)
    write(
        "all.rttm",
        "SPEAKER call 1 0 1.2 <NA> <NA> ann <NA>\nSPEAKER call 1 2 1 <NA> <NA> bo <NA>\n",
    )
    write("call.txt", "0,0\t1,0\tsad\n\\\t100\t200\n2\t2.5\tsad\n3\t3\ta point\n")
    data = folder()
    assert (said(data), list(data.speakers), all(data.transcripts)) == (
        ["sad"] * 2,
        ["ann", "bo"],
        True,
    )
    grid(emotion=MOODS)
    with pytest.raises(NeedsChoice, match=r"call\.TextGrid, call\.txt") as asked:
        folder()
    data = folder(annotations=next(iter(asked.value.choices)))
    assert (said(data), list(data.speakers)) == (["calm", "angry"], ["ann", "bo"])
    assert "call.txt" in " ".join(data.notes)
    assert list(folder(annotations="none").ids) == ["call.wav"]


def test_a_table_named_after_its_recording_lists_its_turns(folder, write, said):
    write("call.csv", "onset;offset;Speaker;emotion\n0;1;ann;calm\n2;2,5;bo;angry\n")
    data = folder()
    assert (times(data), said(data)) == ([(0, 1), (2, 2.5)], ["calm", "angry"])
    assert list(data.speakers) == ["ann", "bo"]


def test_annotations_in_a_folder_of_their_own_find_their_recordings(folder, record, grid, said):
    record("wav/b.wav", "##..#...")
    grid("grids/b.TextGrid", emotion=MOODS)
    grid("grids/lost.TextGrid", emotion=MOODS)
    data = folder()
    assert (list(data.ids), said(data)[:2]) == (
        ["wav/b.wav@0", "wav/b.wav@2", "call.wav"],
        ["calm", "angry"],
    )
    assert "grids/lost.TextGrid" in " ".join(data.notes)


def test_a_diarisers_first_speaker_is_another_person_in_each_recording(folder, record, write):
    record("b.wav")
    write(
        "all.rttm",
        "".join(f"SPEAKER {n} 1 0 0.5 <NA> <NA> SPEAKER_00\n" for n in ("call", "b", "c")),
    )
    data = folder()
    assert len(set(data.speakers)) == 2
    assert "also has turns of c" in data.notes[0]


def test_subtitles_describe_a_tables_own_turns(folder, write):
    joined = write("call.vtt", "WEBVTT\n\n00:02.100 --> 00:02.400\n<v Ann Lee>bye</v>\n")
    data = load(write("turns.csv", "file,start,end\ncall.wav,2,3\ncall.wav,0,1\n"), join=joined)
    assert (list(data.transcripts), list(data.speakers)) == (["bye", ""], ["Ann Lee", ""])


@pytest.mark.parametrize(
    ("texts", "speakers", "first"),
    [
        (["Ann Lee: hi", "Bo: yes: no", "Ann Lee: bye"], ["Ann Lee", "Bo", "Ann Lee"], "hi"),
        (["listen: hi", "yes", "listen: bye"], None, "listen: hi"),
    ],
)
def test_names_before_nearly_every_cue_are_the_speakers(folder, write, texts, speakers, first):
    cues = (f"\n00:0{k}.000 --> 00:0{k}.900\n{text}\n" for k, text in enumerate(texts))
    write("call.vtt", "WEBVTT\n" + "".join(cues))
    data = folder()
    assert (None if data.speakers is None else list(data.speakers)) == speakers
    assert data.transcripts[0] == first


def test_elan_times_come_from_parents_neighbours_and_the_medias_origin(folder, write, said):
    def aligned(name, first, last, text):
        slots = f'TIME_SLOT_REF1="{first}" TIME_SLOT_REF2="{last}"'
        value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
        tag = "ALIGNABLE_ANNOTATION"
        return f'<ANNOTATION><{tag} ANNOTATION_ID="{name}" {slots}>{value}</{tag}></ANNOTATION>'

    write(
        "other name.eaf",
        '<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/x/call.wav" '
        'TIME_ORIGIN="500"/></HEADER><TIME_ORDER><TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="0"/>'
        '<TIME_SLOT TIME_SLOT_ID="b"/><TIME_SLOT TIME_SLOT_ID="c" TIME_VALUE="2000"/></TIME_ORDER>'
        f'<TIER TIER_ID="Ann" PARTICIPANT="Ann">{aligned(1, "a", "b", "what now?")}'
        f'{aligned(2, "b", "c", "")}</TIER><TIER TIER_ID="Ann-emotion" PARTICIPANT="Ann">'
        '<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="3" ANNOTATION_REF="2"><ANNOTATION_VALUE>sad'
        "</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER></ANNOTATION_DOCUMENT>",
    )
    data = folder()
    assert (times(data), said(data, "emotion")) == ([(0.5, 1.5), (1.5, 2.5)], ["", "sad"])
    assert (list(data.transcripts), list(data.speakers)) == (["what now?", ""], ["Ann"] * 2)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("call.TextGrid", "hello", "does not start as Praat's"),
        ("call.TextGrid", "ooBinaryFile\bTextGrid", "Save as text file"),
        ("call.eaf", "<ANNOTATION_DOCUMENT><TIER>", "XML is broken"),
        ("call.eaf", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("call.srt", SRT.replace("00:00:02,500", "soon"), "line 7"),
        ("call.srt", SRT.replace("02,500", "01,500"), "starts at 2 s and ends at 1.5 s"),
        ("call.vtt", "just words", "no line of times"),
        ("call.rttm", "SPEAKER call 1 0 <NA> <NA> <NA> ann", "line 1"),
        ("call.txt", "0\t1\tsad\n2 3 sad\n", "line 2"),
        ("call.json", '{"segments": [{"start": 0}]}', "lacks its 'end'"),
        ("call.json", '{"segments": [{"start": 0', "line 1 is not valid JSON"),
        ("call.csv", "start,end\n0,1\n1,soon\n", "row 3"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(folder, write, name, text, cause):
    write(name, text)
    with pytest.raises(AlcurioError, match=f"{name}.*{cause}"):
        folder()


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_textgrid_that_is_cut_short_at_any_line_is_refused(grid, form):
    path = grid("call.TextGrid", form, text=SAID, emotion=MOODS)
    lines = path.read_text().strip().split("\n")
    for kept in range(len(lines)):
        path.write_text("\n".join(lines[:kept]))
        with pytest.raises(AlcurioError, match=r"call\.TextGrid"):
            read_annotation_file(path, Source())


def test_a_pitch_track_and_prose_beside_a_recording_are_passed_over(folder, record, write):
    record("b.wav")
    write("call.txt", "0.01\t210.5\t61\n0.02\t211.0\t62\n")
    write("b.txt", "We start at ten.\n")
    data = folder()
    assert (len(data), "b.txt, call.txt" in data.notes[0]) == (2, True)


def segments(path):
    tiers = read_annotation_file(path, Source()).tiers
    return {tier.name: [each[:3] for each in tier.segments] for tier in tiers}


def test_subtitles_have_the_segments_that_pysubs2_gives(write, tmp_path):
    cues = pysubs2.load(write("call.srt", SRT))
    expected = [(c.start / 1000, c.end / 1000, c.plaintext.replace("\n", " ")) for c in cues]
    assert segments(tmp_path / "call.srt") == {"transcript": expected}


def test_real_textgrids_have_the_segments_that_praatio_gives(real_data):
    paths = list((real_data / "annotations").rglob("*.TextGrid"))
    assert len(paths) == 6
    for path in paths:
        tiers = textgrid.openTextgrid(str(path), includeEmptyIntervals=False).tiers
        intervals = [tier for tier in tiers if isinstance(tier, textgrid.IntervalTier)]
        assert segments(path) == {t.name: list(map(tuple, t.entries)) for t in intervals}


def test_the_real_elan_file_has_the_segments_that_pympi_gives(real_data):
    document = pympi.Eaf(path := real_data / "annotations/pympi/sample_2.8.eaf")
    found = segments(path)
    assert list(found) == list(document.get_tier_names())
    for name, ours in found.items():
        theirs = document.get_annotation_data_for_tier(name)
        for (start, end, text), (first, last, value, *_) in zip(ours, theirs, strict=True):
            assert text == value.strip()
            assert first in (None, round(1000 * start))  # pympi leaves unaligned slots empty.
            assert last in (None, round(1000 * end))


@pytest.mark.parametrize(
    ("name", "count", "second"),
    [
        (
            "crowsetta/405_marron1_June_14_2016_69640887.audacity.txt",
            61,
            (0.7698181682, 1.1312740106),
        ),
        ("crowsetta/spinetail.txt", 18, (0.506924, 3.041545)),
        ("lhotse/ES2011a_sups.jsonl.gz", 348, (346.66, 349.35)),
        ("pyannote", 10, (7.55, 8.35)),
    ],
)
def test_real_labels_manifests_and_rttm_give_every_segment(real_data, folder, name, count, second):
    data = load(real_data / "annotations" / name)
    assert (len(data), times(data)[1]) == (count, pytest.approx(second))


def test_audacitys_times_may_have_exponents_and_a_broken_first_line_is_named(write):
    rest = "1\t2\tcalm\n2\t3\tangry\n"
    path = write("memo.txt", f"5.0E-01\t1\tangry\n{rest}", "utf-16")
    assert load(path).audio.starts.tolist() == [0.5, 1, 2]
    with pytest.raises(AlcurioError, match="Audacity labels: line 1 is not a start"):
        load(write("call.txt", f"0.5\tlater\tangry\n{rest}"))


def test_a_turn_that_lost_its_start_does_not_swallow_earlier_ones(table):
    text = "file,start,end,label\na.wav,,1,calm\na.wav,{},3,angry\na.wav,3,4,calm\n"
    assert table(text.format(2)).audio.starts.tolist() == [0, 2, 3]
    with pytest.raises(AlcurioError, match="row 3 has an end but no start"):
        table(text.format("n/a"))
