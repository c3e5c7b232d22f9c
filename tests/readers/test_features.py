"""Which columns of numbers are features."""

import numpy as np
import polars as pl
import pytest
from sklearn import datasets

from alcurio_gui import load
from alcurio_gui.readers import recodings
from alcurio_gui.readers.names import Role, by_name
from alcurio_gui.readers.preview import preview
from alcurio_gui.readers.source import Source

EMOTIONS = np.array(["angry", "calm", "sad", "happy", "bored"])


@pytest.fixture
def saved(tmp_path):
    def saved(columns, name="calls.csv"):
        pl.DataFrame(columns).fill_nan(None).write_csv(tmp_path / name)
        return str(tmp_path / name)

    return saved


def noise(rng, items, width=3):
    return {f"f{i}": rng.normal(size=items) for i in range(width)}


def with_gaps(rng, values):
    return np.where(rng.random(len(values)) < 0.15, np.nan, values)


def label_recodings(rng, codes):
    classes = codes.max() + 1
    yield rng.permutation(classes)[codes]
    yield rng.normal(size=classes)[codes]
    yield rng.permutation(np.arange(classes) % 2)[codes]
    yield from np.eye(classes)[codes].T
    yield np.where(codes == 0, 1, np.nan)
    yield with_gaps(rng, 10 * codes + 7)


def rating_recodings(rng, rating):
    yield 3 - 0.7 * rating
    yield np.exp(rating)
    yield rating.argsort().argsort() / 7 if len(set(rating)) == len(rating) else rating**3
    yield (rating - np.median(rating)) ** 2
    yield (rating > np.median(rating)) * 1
    yield (abs(rating - 4) < 1.1) * 1
    yield ((rating - rating.mean()) / rating.std()).round(1)
    yield with_gaps(rng, rating / 7)


@pytest.mark.parametrize("seed", range(24))
def test_adding_any_recoding_of_a_target_changes_no_result(saved, seed):
    rng = np.random.default_rng(seed)
    items, classes = rng.choice([40, 150, 600]), rng.integers(2, 6)
    codes, second = (rng.permutation(np.arange(items) % k) for k in (classes, 3))
    rating = rng.uniform(1, 7, items).round(rng.choice([0, 1, 12]))
    unknown = rng.random(items) < rng.choice([0, 0.2])
    ids = {"id": [f"u{item}" for item in range(items)]}
    targets = {
        "label": np.where(unknown, "", EMOTIONS[codes]),
        "voted_emotion": EMOTIONS[second],
        "arousal": np.where(unknown, np.nan, rating),
    }
    copies = [*label_recodings(rng, codes), *label_recodings(rng, second)]
    copies += rating_recodings(rng, rating)
    added = {f"mfcc{place}": copies[i] for place, i in enumerate(rng.permutation(len(copies)))}
    own, join = ids | noise(rng, items), []
    if seed % 2:
        join = [saved(ids | targets, "labels.csv")]
    else:
        own |= targets
    clean, data = (load(saved(columns), join=join) for columns in (own, added | own))
    assert data.feature_names == clean.feature_names == ("f0", "f1", "f2")
    np.testing.assert_array_equal(data.features, clean.features)
    assert data.targets == clean.targets
    assert "(a recoding of " in " ".join(data.notes)


@pytest.mark.parametrize("seed", range(20))
def test_the_quick_look_clears_no_exact_recoding_and_the_test_equals_its_plain_twin(seed):
    rng = np.random.default_rng(seed)
    classes = rng.integers(0, 4, 60).astype(float)
    columns = rng.integers(0, 3, (4, 30))[classes.astype(int)].astype(float)
    columns[rng.integers(0, 60, 15), np.arange(15)] += 1
    twin = [
        len(set(column)) > 1 and len(set(zip(classes, column, strict=True))) == 4
        for column in columns.T
    ]
    assert [recodings.is_fixed_by(column, classes, 5, exactly=True) for column in columns.T] == twin
    assert recodings.suspects(columns[:20], classes[:20])[twin].all()


@pytest.mark.parametrize(
    ("items", "classes"), [(4, 2), (5, 3), (8, 2), (9, 7), (12, 7), (14, 3), (20, 2), (20, 6)]
)
def test_recodings_stay_out_of_small_tables(saved, items, classes):
    rng = np.random.default_rng(items)
    codes = rng.permutation(np.arange(items) % classes)
    copies = list(label_recodings(rng, codes))[:-1]
    columns = {f"c{place}": copy for place, copy in enumerate(copies)} | noise(rng, items)
    data = load(saved({"label": [f"class {code}" for code in codes]} | columns))
    assert data.feature_names == ("f0", "f1", "f2")


@pytest.mark.parametrize("items", [16, 20])
def test_stale_finer_and_banded_copies_stay_out_of_small_tables(saved, items):
    rng = np.random.default_rng(items)
    fine, rating = rng.permutation(np.arange(items) % 6), rng.uniform(1, 7, items).round(2)
    columns = {"label": np.where(fine < 3, "low", "high"), "arousal": rating, "code": fine}
    columns |= {"old": ((fine < 3) ^ (np.arange(items) == 0)) * 1, "z": (rating - 4) / 3}
    columns |= {"side": (rating > np.median(rating)) * 1}
    columns |= {"db": np.where(fine < 3, 70, 50) + rng.integers(0, 4, items)}
    assert load(saved(columns | noise(rng, items, 1))).feature_names == ("db", "f0")


def test_a_few_labels_in_a_wide_table_cost_it_no_feature(saved):
    rng = np.random.default_rng(0)
    flags = {f"flag{i}": rng.integers(0, 2, 100) for i in range(200)}
    assert len(load(saved({"label": [*"ababab", *[""] * 94]} | flags)).feature_names) == 200


def scored(rng, items, share, gap):
    """Labels, and the log-odds of a calibrated model whose classes lie `gap` deviations apart."""
    is_angry = rng.permutation(items) < share * items
    evidence = gap * (rng.normal(size=items) + gap * (is_angry - 0.5))
    return {"label": np.where(is_angry, "angry", "calm")}, evidence + np.log(share / (1 - share))


@pytest.mark.parametrize("items", [150, 3_000])
@pytest.mark.parametrize(
    ("share", "gap", "boldness"), [(0.5, 1.3, 1), (0.5, 3, 0.6), (0.5, 2.5, 4), (0.1, 2.5, 1)]
)
def test_one_probability_stays_out_under_any_name(saved, items, share, gap, boldness):
    rng = np.random.default_rng(items)
    labels, odds = scored(rng, items, share, gap)
    path = saved(labels | noise(rng, items) | {"f3": (1 / (1 + np.exp(-boldness * odds))).round(3)})
    data = load(path)
    assert data.feature_names == ("f0", "f1", "f2")
    assert "f3 (a model's probability of label)" in data.notes[0]
    assert load(path, role=["f3=feature"]).notes == ()


@pytest.mark.parametrize("target", ["label", "arousal"])
def test_a_score_that_could_be_a_measurement_stays_in_and_is_named(saved, target):
    rng = np.random.default_rng(0)
    labels, odds = scored(rng, 200, 0.3, 2.5)
    answers = labels if target == "label" else {target: odds + rng.normal(0, 2, 200)}
    path = saved(answers | noise(rng, 200) | {"s": with_gaps(rng, odds)})
    assert "s" in (data := load(path)).feature_names
    assert f"{target} can largely be told from s alone" in data.notes[-1]
    assert not any("alone" in note for note in load(path, role=["s=feature"]).notes)
    assert load(saved(answers | noise(rng, 200) | {"loudness": odds})).notes == ()


def test_a_score_among_equally_strong_measurements_is_named(saved):
    rng = np.random.default_rng(0)
    labels, odds = scored(rng, 200, 0.5, 2)
    measured = {f"mfcc{i}": odds + rng.normal(0, 1, 200) for i in range(8)}
    assert "from sys2 alone" in load(saved(labels | measured | {"sys2": odds})).notes[0]
    assert load(saved(labels | measured)).notes == ()


def test_strong_measurements_from_0_to_1_stay_in(saved):
    rng, iris = np.random.default_rng(0), datasets.load_iris()
    scaled = dict(
        zip(
            "abcd",
            (iris.data - iris.data.min(0)).T / np.ptp(iris.data, axis=0)[:, None],
            strict=True,
        )
    )
    assert load(saved(scaled | {"label": iris.target})).feature_names == tuple(scaled)
    share = rng.random(400)
    whispered = np.where(share > 0.5, rng.beta(1, 12, 400), rng.beta(12, 1, 400))
    columns = {"share": share, "voiced_share": whispered} | noise(rng, 400)
    assert load(saved(columns | {"label": share > 0.5})).feature_names == tuple(columns)


def test_stale_copies_finer_codes_and_copies_of_raters_means_stay_out(saved):
    rng = np.random.default_rng(0)
    fine, votes = rng.integers(0, 7, 300), rng.integers(1, 8, (3, 300))
    stale = (fine == 3) ^ (np.arange(300) < 2)
    columns = {"label": np.where(fine == 3, "angry", "other"), "gt": stale * 1, "code": fine}
    columns |= {f"arousal_r{i}": row for i, row in enumerate(votes)} | {"m": votes.sum(axis=0)}
    assert load(saved(columns | noise(rng, 300, 1))).feature_names == ("f0",)


def test_the_user_may_keep_a_recoding_and_the_preview_shows_why_it_is_out(saved):
    path = saved({"label": ["a", "b"] * 5, "y": [0, 1] * 5} | noise(np.random.default_rng(0), 10))
    assert "y" in load(path, role=["y=feature"]).feature_names
    column = preview(Source(path))[0].columns[1]
    assert (column.role, column.why) == (Role.IGNORE, "a recoding of label")


@pytest.mark.parametrize(
    "names",
    [
        "p_angry",
        "P(angry) P(calm)",
        "angry_prob",
        "svm_angry svm_calm",
        "votes_angry",
        "logit_0 logit_1",
        "y_pred",
        "confidence",
        "prediction",
        "bert_logits",
        "svm_score",
        "anger_score joy_score",
        "LABEL_0 LABEL_1",
        "ce_loss .fitted",
    ],
)
def test_a_models_outputs_stay_out(saved, names):
    rng = np.random.default_rng(0)
    columns = {name: rng.random(30) for name in names.split()}
    data = load(saved({"label": EMOTIONS[np.arange(30) % 2]} | columns | noise(rng, 30, 1)))
    assert (data.feature_names, data.targets) == (("f0",), ("label",))
    assert all(name in data.notes[0] for name in columns)


def test_probabilities_stay_out_under_any_name_but_other_shares_stay_in(saved):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 3, 200)
    odds = np.exp(np.eye(3)[codes] + rng.normal(size=(200, 3)))
    outputs = dict(zip("qrs", (odds / odds.sum(axis=1, keepdims=True)).round(3).T, strict=True))
    shares = {f"band{i}": share for i, share in enumerate(rng.dirichlet([3] * 5, 200).T)}
    assert load(saved({"label": codes} | outputs | shares)).feature_names == tuple(shares)


def four_classes(rng, outputs=4):
    """Labels, and the logits of a fair model that may know further classes."""
    codes = rng.permutation(np.arange(200) % 4)
    logits = 1.5 * np.eye(outputs)[codes] + rng.normal(size=(200, outputs))
    return {"label": EMOTIONS[codes]}, logits


@pytest.mark.parametrize("scale", [np.asarray, np.log, lambda p: (100 * p).round(1)])
@pytest.mark.parametrize("outputs", [4, 9])
def test_probabilities_stay_out_as_logs_or_percentages_and_for_other_classes(saved, scale, outputs):
    rng = np.random.default_rng(outputs)
    labels, logits = four_classes(rng, outputs)
    shares = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    own = noise(rng, 200) | {"small": rng.uniform(0, 0.005, 200)}
    outputs = {f"c{k}": column for k, column in enumerate(scale(shares).T)}
    assert load(saved(labels | own | outputs)).feature_names == tuple(own)


@pytest.mark.parametrize(
    "names",
    [
        "w2v_conf",
        "ser_prob",
        "hubert_posterior",
        "llr",
        "gpt_score",
        "SVM",
        "out0 out1 out2 out3",
        "ang hap neu exc",
        "ft_ang ft_hap ft_neu ft_sad",
    ],
)
def test_what_is_named_like_a_score_stays_out_only_if_it_foretells_the_target(saved, names):
    rng = np.random.default_rng(0)
    labels, logits = four_classes(rng)
    own, names = noise(rng, 200), names.split()
    logits[:, 1:] = rng.normal(size=(200, 3))  # The first is enough to take its kin along.
    path = saved(labels | own | dict(zip(names, logits.T, strict=False)))
    assert load(path).feature_names == tuple(own)
    assert names[0] in load(path, role=[f"{names[0]}=feature"]).feature_names
    unrelated = dict(zip(names, rng.permutation(logits).T, strict=False))
    assert load(saved(labels | own | unrelated)).feature_names == (*own, *names)


@pytest.mark.parametrize(
    "names",
    [
        "f0 f1 f2 f3 other",
        "f0_conf voicing_prob pitch_z_score x y",
        "fluency_score recall_score naming_score years",
        " ".join(f"out_{k}" for k in range(64)) + " x y",
    ],
    ids=["a mean for each class", "acoustic", "a test's scores", "an embedding"],
)
def test_strong_features_that_look_a_little_like_scores_stay_in(saved, names):
    names = names.split()
    labels, values = four_classes(np.random.default_rng(0), len(names))
    columns = dict(zip(names, values.T, strict=True))
    assert load(saved(labels | columns)).feature_names == tuple(names)


@pytest.mark.parametrize(
    "text",
    [
        "id,label,predicted,p_a,p_b,rule\nx,,a,0.7,0.3,r\ny,,a,0.6,0.4,r\n",
        "id,score,deviation,rank,higher,lower,same,dimension\nx,.5,.1,1,2,0,0,d\ny,.2,.3,2,0,2,1,d\n",
    ],
)
def test_alcurios_own_exports_have_no_features(table, text):
    assert table(text).feature_names == ()


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("id,score,deviation,rank,higher,dimension\nx,.5,.1,1,2,d\ny,.2,.3,2,0,d\n", ()),
        ("id,score,deviation,rank\nx,.5,.1,1\ny,.2,.3,2\n", ()),
        ("rank,id,score,rating,development\n1,x,.5,6,true\n2,y,.2,3,false\n", ("rating",)),
    ],
)
def test_scores_that_alcurio_learnt_are_nobodys_rating(table, text, targets):
    data = table(text)
    assert (data.targets, data.feature_names) == (targets, ())
    assert "score (written by Alcurio)" in data.notes[0]
    assert "score" in table(text, role=["score=rating"]).ratings


@pytest.mark.parametrize("name", ["iris", "wine", "digits", "breast_cancer", "diabetes"])
def test_strong_features_stay_in(saved, name):
    data = getattr(datasets, f"load_{name}")()
    columns = dict(zip(map(str, data.feature_names), data.data.T, strict=True))
    target = {"score" if name == "diabetes" else "label": data.target}
    read = load(saved(columns | target))
    assert (read.feature_names, read.notes) == (tuple(columns), ())


def test_a_feature_that_parts_the_classes_perfectly_stays_in(saved):
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-2, 2, (2, 400))
    columns = {"x": x, "high_low_ratio": y, "often": (x > 0) ^ (rng.random(400) < 0.1)}
    columns["often"] = columns["often"] * 1
    columns |= {"energy_low": x * y, "energy_high": x + y}
    targets = {"label": np.where(x > 0, "high", "low"), "arousal": y + rng.normal(0, 0.2, 400)}
    assert load(saved(columns | targets)).feature_names == tuple(columns)


def test_numbered_features_are_not_named_after_numbered_classes(saved):
    columns = {f"p_{i}": row for i, row in enumerate(np.random.default_rng(0).random((6, 30)))}
    assert load(saved(columns | {"label": [0, 1] * 15})).feature_names == tuple(columns)


def test_the_names_of_acoustic_features_are_no_models_outputs():
    names = "voiceProb_sma_amean voicing_probability lpc_pred_gain linear_prediction_1 f0_conf"
    assert {by_name(name).role for name in names.split()} == {Role.FEATURE}


def test_every_feature_of_real_tables_stays_in(real_data):
    data = load(real_data / "crema-anger.csv")
    assert (len(data.feature_names), data.notes) == (20, ())


def test_bookkeeping_stays_out(saved):
    rng = np.random.default_rng(0)
    speakers = np.arange(60) // 6
    columns = {
        "speaker": speakers,
        "years": rng.integers(20, 70, 10)[speakers],
        "Season": rng.integers(1, 9, 60),
        "intensity": rng.integers(1, 3, 60),
        "sample_rate": rng.choice([16_000, 44_100], 60),
        "orig": np.cumsum(rng.integers(1, 5, 60)),
        "recording_date": rng.integers(45_000, 45_300, 60),
        "is_train": rng.integers(0, 2, 60),
        "pauses": rng.integers(0, 5, 60),
        "level": rng.normal(60, 5, 60),
    }
    assert load(saved(columns)).feature_names == ("pauses", "level")


def test_iemocaps_dimensions_are_ratings_and_xxx_is_unlabelled(table, said):
    data = table("emotion,val,act,dom,f\nneu,3,2.5,3,1\nxxx,2,4,4,5\nang,1.5,4,3,2\n")
    assert (data.targets, data.feature_names) == (("emotion", "val", "act", "dom"), ("f",))
    assert said(data) == ["neu", "", "ang"]
    assert table("label,val,a,b,d,v\nx,1,2,3,4,5\n").targets == ("label",)


@pytest.mark.parametrize(
    ("columns", "measured"),
    [("age", True), ("duration,snr,mos", True), ("p_a,p_b", True), ("pitch,energy", False)],
)
def test_recordings_are_measured_unless_their_table_has_real_features(
    folder, record, table, columns, measured
):
    rng, text = np.random.default_rng(0), f"file,label,{columns}\n"
    for item in range(4):
        record(f"{item}.wav")
        numbers = ",".join(str(rng.random()) for _ in columns.split(","))
        text += f"{item}.wav,{'ab'[item % 2]},{numbers}\n"
    assert table(text).feature_names == (("tone",) if measured else ("pitch", "energy"))
    assert folder().feature_names == ("tone",)
    if columns == "age":
        assert table(text, role=["age=feature"]).feature_names == ("tone", "age")


def test_a_stray_number_does_not_hide_a_joined_table_of_features(table, write):
    features = write("features.csv", "id,mfcc1,mfcc2\na,0.5,1.5\nb,2.5,0.1\n")
    data = table("id,label,age\na,x,31\nb,y,45\n", join=[features])
    assert data.feature_names == ("mfcc1", "mfcc2")


def test_codes_named_y_are_the_label_where_there_is_no_other(table):
    data = table("y,sign,f\n" + "".join(f"{i % 2},{i % 2 - 0.5},{i}.5\n" for i in range(8)))
    assert (data.targets, data.feature_names) == (("y",), ("f",))


def test_facts_are_no_features_also_where_the_recordings_are_missing(table):
    data = table("file,label,duration,age\na.wav,x,1.5,31\nb.wav,y,2.25,45\n")
    assert data.feature_names == ()
    assert "no recording such as a.wav" in data.notes[-1]
    assert table("file,label,tone\na.wav,x,1.5\nb.wav,y,2.25\n").feature_names == ("tone",)
