"""Krippendorff's α against the `krippendorff` library, and the forms that tables take."""

import json

import krippendorff
import numpy as np
import polars as pl
import pytest

import alcurio_gui as alcurio
from alcurio_gui import AlcurioError, Project
from alcurio_gui.cli import main
from alcurio_gui.labelling.alpha import alpha
from alcurio_gui.labelling.annotations import Skip
from tests.labelling import calls

VOTES = {"ana": "aabbab-b", "ben": "aabaabb-", "cy": "a-bbbbba"}


def reference(matrix, level):
    """`matrix` has a row for each annotator, and NaN where they gave no answer."""
    return krippendorff.alpha(np.array(matrix, float), level_of_measurement=level)


def coded(*people):
    return [["ab".find(c) if c != "-" else np.nan for c in VOTES[name]] for name in people]


def ours(matrix, level):
    people, items = np.nonzero(np.isfinite(matrix))
    return alpha(items, matrix[people, items], level)


def noisy_ratings(rng, items):
    matrix = (rng.normal(4, 1.2, items) + rng.normal(0, 1, (4, items))).round().clip(1, 7)
    return np.where(rng.random(matrix.shape) < 0.35, np.nan, matrix)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_alpha_equals_the_library_s_with_missing_answers(level):
    for seed in range(10):
        matrix = noisy_ratings(np.random.default_rng(seed), 10 + 9 * seed)
        found = ours(matrix, level)
        assert found.value == pytest.approx(reference(matrix, level))
        assert found.items == (np.isfinite(matrix).sum(axis=0) > 1).sum()


@pytest.mark.parametrize("level", ["nominal", "ordinal"])
def test_the_interval_holds_the_true_alpha_about_95_times_in_100(level):
    rng = np.random.default_rng(0)
    truth = ours(noisy_ratings(rng, 50_000), level).value
    intervals = [ours(noisy_ratings(rng, 50), level).interval for _ in range(300)]
    assert 0.91 <= np.mean([low <= truth <= high for low, high in intervals]) <= 0.99


def test_perfect_agreement_on_few_items_is_not_called_certain():
    assert ours(np.array([[0.0, 1] * 5] * 2), "nominal") == (1, (pytest.approx(0.4), 1), 10)
    assert ours(np.ones((2, 5)), "nominal") == (None, None, 5)


def tables():
    cells = {name: [c.replace("-", "") for c in said] for name, said in VOTES.items()}
    long = [(f"item{k}", name, c) for name, said in cells.items() for k, c in enumerate(said) if c]
    wide = [(f"item{k}", *row) for k, row in enumerate(zip(*cells.values(), strict=True))]
    respelt = [(id, name, c.upper() if name == "cy" else c) for id, name, c in long]
    numbered = [(k, f"{id}.wav", *rest) for k, (id, *rest) in enumerate(long)]
    return {
        "id,annotator,label": long,
        "clip,coder,label": long,
        "stimulus,ana,ben,cy": wide,
        "ID,Rater,Emotion": respelt,
        "id,file,worker_id,label": numbered,
        "id,rater1,rater2,rater3": wide,
        "id,label_ana,label_ben,label_cy": wide,
        "id,ana,ben,cy": wide,
    }


@pytest.mark.parametrize("header", tables())
def test_class_votes_in_any_form_give_one_alpha_and_import_alike(header, tmp_path, capsys):
    lines = [header, *(",".join(map(str, row)) for row in tables()[header])]
    (path := tmp_path / "votes.csv").write_text("\n".join(lines))
    assert main(["agreement", str(path), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["alpha"] == pytest.approx(reference(coded(*VOTES), "nominal"))
    assert found["items"] == 8
    assert found["pairs"][0]["alpha"] == pytest.approx(reference(coded("ana", "ben"), "nominal"))
    if "file" not in header:
        with Project.create(tmp_path / "p.alcurio", calls(20)) as project:
            assert project.import_labels(path).added == 21
            assert project.agreement().alpha == pytest.approx(found["alpha"])


def test_ratings_are_ordinal_and_a_second_row_is_a_repeat(tmp_path):
    matrix = noisy_ratings(np.random.default_rng(1), 30)
    lines = [
        f"item{k};p{p};{matrix[p, k]:.1f}".replace(".", ",") for p, k in np.argwhere(matrix > 0)
    ]
    (path := tmp_path / "votes.csv").write_text("\n".join(["id;rater;arousal", *lines, *lines[:9]]))
    with Project.create(tmp_path / "p.alcurio", calls(30)) as project:
        project.rate("arousal", (1, 7))
        project.import_labels(path)
        for found in (alcurio.agreement(path), project.agreement()):
            assert found.alpha == pytest.approx(reference(matrix, "ordinal"))
            assert (found.people[0].with_self.value, found.people[0].with_self.items) == (1, 9)


def test_each_class_is_set_against_the_rest_and_a_pass_is_a_missing_answer(tmp_path):
    matrix = np.random.default_rng(2).integers(0, 4, (2, 30))
    with Project.create(tmp_path / "p.alcurio", calls(30), "abc") as project:
        for (person, item), code in np.ndenumerate(matrix):
            said = [*"abc", Skip.UNSURE][code]
            project.tell(f"item{item}", said, who=f"p{person}")
        found = project.agreement()
    expected = reference(np.where(matrix == 3, np.nan, matrix == 1), "nominal")
    assert found.classes["b"].value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("id,label\n1,a\n2,b\n", "", "does not say who gave each answer"),
        ("id,rater,label\n1,x,a\n1,y,b\n", "valence", 'no answers about "valence". It has: label'),
    ],
)
def test_a_table_that_cannot_be_compared_says_why(tmp_path, text, target, message):
    (path := tmp_path / "t.csv").write_text(text)
    with pytest.raises(AlcurioError, match=message):
        alcurio.agreement(path, target)


def test_alpha_equals_the_library_s_on_whiser(real_data):
    path = real_data / "whiser" / "labels_detailed.csv"
    parts = pl.col("EmoDetail").str.extract_groups(r"^(?<who>\w+);.* A:(?<value>[\d.]+)")
    rows = pl.read_csv(path).with_columns(parts).unnest("EmoDetail")
    matrix = rows.pivot("who", index="FileName", values="value")[:, 1:].cast(float).to_numpy().T
    found = alcurio.agreement(path, "arousal")
    assert (found.alpha, found.items) == (pytest.approx(reference(matrix, "ordinal")), 5_427)


@pytest.mark.parametrize(("target", "level"), [("sentiment", "ordinal"), ("happy", "nominal")])
def test_alpha_equals_the_library_s_on_label_studio_s_export(real_data, tmp_path, target, level):
    rows = pl.read_csv(real_data / "label-studio" / "assessment.csv", infer_schema=False)
    rows = rows.sample(fraction=0.8, seed=0)
    rows.write_csv(path := tmp_path / "some.csv")
    value = pl.col(target).cast(float) if level == "ordinal" else pl.col(target).rank("dense")
    matrix = rows.with_columns(value).pivot("annotator", index="id", values=target)[:, 1:]
    expected = reference(matrix.cast(float).to_numpy().T, level)
    assert alcurio.agreement(path, target).alpha == pytest.approx(expected)
