from collections import Counter

import numpy as np
import pytest

from alcurio_gui.data.splits import kept_apart
from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.folders import read_folder
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source


def test_ravdess_is_read_once_from_its_names_without_a_question(folder, record, said):
    record("Actor_01/03-01-05-01-01-01-01.wav", "#.", ".#")
    record("Actor_12/03-01-02-01-01-01-12.wav")
    record("copy/Actor_12/03-01-02-01-01-01-12.wav")
    data = folder()
    assert (said(data), list(data.speakers)) == (["angry", "calm"], ["01", "12"])


@pytest.mark.parametrize("place", ["", "Actor_01/"])
def test_names_that_fit_both_ravdess_and_banglaser_are_asked_about(folder, record, said, place):
    for fields in ("01-01", "02-01", "03-02", "05-01"):
        record(f"{place}03-01-{fields}-01-02-01.wav")
    with pytest.raises(NeedsChoice, match="--corpus banglaser"):
        folder()
    assert said(folder(corpus="banglaser")) == ["happy", "sad", "angry", "neutral"]
    assert said(folder(corpus="ravdess")) == ["neutral", "calm", "happy", "angry"]
    assert folder(corpus="none").targets == ()
    with pytest.raises(AlcurioError, match="no file named as in EmoDB"):
        folder(corpus="emodb")


def test_a_third_take_tells_banglaser_and_a_mixture_is_asked_about(folder, record, said):
    record("03-01-01-01-01-01-02.wav")
    record("03-01-03-02-01-03-02.wav")
    assert said(folder()) == ["happy", "angry"]
    record("03-01-08-02-01-01-02.wav")
    with pytest.raises(NeedsChoice):
        folder()


def test_ravdess_songs_are_not_mixed_with_its_speech(folder, record, said):
    record("03-02-02-01-01-01-01.wav")
    assert said(folder()) == ["calm"]
    record("03-01-08-01-01-01-01.wav")
    data = folder()
    assert (said(data), said(folder(corpus="ravdess-song"))) == (["surprised"], ["calm"])
    assert "left out 1 sung clip" in data.notes[0]


def test_semaines_user_is_one_speaker_in_all_their_recordings(folder, record, write):
    for session in (1, 2):
        record(f"{session}/User HeadMounted.wav")
        write(f"{session}/wordLevel_alignedTranscript_user", "---\n0 400 <HI>\n")
        people = f'<subject id="{session}" role="Operator"/><subject id="7" role="User"/>'
        write(f"{session}/session.xml", f'<session recording="{session}">{people}</session>')
    assert list(folder().speakers) == ["user 7"] * 2


def test_the_real_banglaser_is_recognised(real_data):
    frame = read_folder(Source(str(real_data / "banglaser")), lambda *_: None).frame
    assert (frame["label:emotion"].count(), frame["speaker"].n_unique()) == (1_466, 34)
    assert Counter(frame["label:emotion"])["neutral"] == 242


def test_crema_d_has_acted_and_voted_labels_and_prefers_wav(folder, record, write, said):
    for name in ("AudioMP3/1001_DFA_ANG_XX.mp3", "AudioWAV/1001_DFA_ANG_XX.wav"):
        record(name)
    record("AudioWAV/1040_ITH_SAD_X.wav")
    write(
        "processedResults/tabulatedVotes.csv",
        ",A,fileName,emoVote,meanEmoResp\n100001,3,1001_DFA_ANG_XX,A:N,60\n"
        "100002,0,1040_ITH_SAD_XX,N,50\n200001,9,1001_DFA_ANG_XX,A,90\n",
    )
    data = folder()
    assert data.ids[0] == "AudioWAV/1001_DFA_ANG_XX.wav"
    assert (said(data), said(data, "voted_emotion")) == (["anger", "sadness"], ["", "neutral"])
    assert data.feature_names == ("tone",)


def test_msp_podcast_labels_its_recordings(folder, record, write, said):
    record("Audios/p_1.wav")
    record("Audios/p_2.wav")
    write(
        "Labels/labels_concensus.csv",
        "FileName,EmoClass,EmoAct,EmoVal,EmoDom,SpkrID,Gender,Split_Set\n"
        "p_1.wav,A,5.5,2,4,30,Male,Train\np_2.wav,X,3,4,4,Unknown,Unknown,Test1\n",
    )
    write(
        "Labels/labels_detailed.csv",
        "FileName,EmoDetail\np_1.wav,W1; Angry; Angry; A:5.0; V:2.0; D:4.0;\n"
        'p_1.wav,"W2; Angry; Angry,Sad; A:6.0; V:2.0; D:4.0;"\n',
    )
    data = folder()
    arousal = data.ratings["arousal"]
    assert (said(data), list(data.is_test)) == (["angry", ""], [False, True])
    assert (list(arousal.values), list(arousal.votes.values)) == ([5.5, 3], [5, 6])
    assert arousal.scale == (1, 7)


def test_semaine_averages_each_raters_trace_over_each_turn(folder, record, write):
    record("Sessions/2/2008_User HeadMounted_Poppy.wav", "##..##")
    record("Sessions/2/2008_Operator HeadMounted_Poppy.wav", "..##..")
    record("Sessions/3/2008_User HeadMounted_Spike.wav")
    write("Sessions/2/session.xml", '<session recording="1" character="Poppy"/>')
    write(
        "Sessions/2/wordLevel_alignedTranscript_1_Poppy_user",
        "---recording 1 turn 1---\n0 400 <GOOD>\n400 1000 <DAY>\n.\n"
        "---recording 1 turn 3---\n2000 3000 <BYE>\n.\n",
    )
    write("Sessions/2/R5S1TUCPoDA.txt", "0.2 0.25\n0.8 0.75\n1.5 -1\n2.5 -0.5\n")
    write("Sessions/2/R6S1TUCPoDA.txt", "0.5 0\n")
    write("Sessions/2/R5S1TUCPoDV.txt", "0.5\n")
    data = folder()
    arousal = data.ratings["arousal"]
    assert (list(data.transcripts), list(data.audio.starts)) == (["good day", "bye"], [0, 2])
    assert list(arousal.values) == [0.25, -0.5]
    assert list(arousal.votes.raters) == ["R5", "R6", "R5"]
    assert (data.speakers, list(data.dialogues)) == (None, ["recording 1"] * 2)
    assert "speakers kept apart" not in kept_apart(data)
    assert all(name in " ".join(data.notes) for name in ("R5S1TUCPoDV.txt", "Sessions/3"))


@pytest.mark.parametrize(
    ("name", "shape", "first_target", "speakers"),
    [
        ("crema-anger.csv", (5_396, 20), "label", 91),
        ("opensmile/functionals.csv", (2, 130), None, 0),
        ("opensmile/live.arff", (1, 988), "emotion", 0),
        ("ad-style/egemaps.csv", (120, 88), None, 0),
        ("ad-style/scores.csv", (120, 0), "score", 60),
        ("crema-d/VideoDemographics.csv", (91, 1), None, 91),
        ("crema-d/processedResults/tabulatedVotes.csv", (7_442, 0), "voted_emotion", 0),
        ("whiser/labels_consensus.csv", (5_427, 0), "emotion", 0),
        ("whiser/labels_detailed.csv", (5_427, 0), "emotion", 0),
    ],
)
def test_real_tables_are_read_without_options(real_data, name, shape, first_target, speakers):
    data = read_source(Source(str(real_data / name)))
    assert (data.features.shape, next(iter(data.targets), None)) == (shape, first_target)
    assert speakers == (0 if data.speakers is None else len(set(data.speakers)))
    assert not np.isnan(data.features).any()


def test_emodbs_listening_test_is_read_in_its_encoding(real_data):
    data = read_source(Source(str(real_data / "emodb/erkennung.txt"), encoding="cp1252"))
    assert (len(data), data.ids[0], list(data.features[0])) == (816, "03a01Ab.wav", [65, 35])


def test_ad_style_joins_its_features_to_its_raters_and_true_speakers(real_data):
    folder = real_data / "ad-style"
    data = read_source(Source(str(folder / "egemaps.csv"), join=[str(folder / "scores.csv")]))
    votes = data.ratings["score"].votes
    assert (data.features.shape, len(set(data.speakers))) == ((120, 88), 60)
    assert (len(votes.values), len(set(votes.raters))) == (4_315, 36)


def test_a_label_studio_export_keeps_none_as_an_answer(real_data):
    data = read_source(Source(str(real_data / "label-studio/assessment.csv")))
    sentiment = data.ratings["sentiment"]
    assert (data.features.shape, len(sentiment.votes.values)) == ((348, 0), 1_044)
    assert sentiment.values[0] == pytest.approx(7 / 3)
    assert "None" in data.labels["anger"].classes


def test_whisers_single_ratings_average_to_its_consensus(real_data):
    both = read_source(Source(str(real_data / "whiser"))).ratings["arousal"]
    consensus = read_source(Source(str(real_data / "whiser/labels_consensus.csv"))).ratings[
        "arousal"
    ]
    means = np.bincount(both.votes.items, both.votes.values) / np.bincount(both.votes.items)
    assert (len(both.votes.values), len(set(both.votes.raters))) == (27_156, 33)
    np.testing.assert_array_equal(both.values, means)
    np.testing.assert_allclose(means, consensus.values, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "items", "speakers", "angry", "voted"),
    [("emodb", 535, 10, 127, None), ("crema-d", 7_442, 91, 1_271, 6_798)],
)
def test_real_corpora_have_their_classes_and_speakers(
    real_data, name, items, speakers, angry, voted
):
    frame = read_folder(Source(str(real_data / name)), lambda *_: None).frame
    assert (len(frame), frame["speaker"].n_unique()) == (items, speakers)
    assert Counter(frame["label:emotion"])["anger"] == angry
    assert voted is None or frame["label:voted_emotion"].count() == voted
