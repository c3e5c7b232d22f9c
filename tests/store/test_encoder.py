import threading
from dataclasses import replace

import numpy as np
import pytest

import alcurio_gui as alcurio
from alcurio_gui import AlcurioError, Project
from alcurio_gui.cli import main
from alcurio_gui.interrupts import unwatched
from alcurio_gui.learn.emotions import ENCODER_FEATURES
from alcurio_gui.project.upgrade import Upgrade
from tests.encoders import StandIn
from tests.labelling import calls, learner, recordings, rows, tone

BOTH = ["whisper", "builtin"]


@pytest.fixture
def encoder(monkeypatch):
    return StandIn(monkeypatch)


@pytest.fixture
def folder(tmp_path):
    return recordings(tmp_path / "wav", 8)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "calls.alcurio"


def answer(project, times):
    for _ in range(times):
        project.tell(id := project.ask().id, id.partition("secret-")[2][0])


def begun(path, folder, features="builtin", **settings):
    project = Project.create(path, alcurio.load(folder, set=features), ["x", "y"], **settings)
    answer(project, 4)
    return project


def test_a_project_of_the_encoder_s_features_learns_from_every_view(encoder, path, folder):
    with begun(path, folder, "whisper") as project:
        assert project.items.in_use == BOTH
        views = learner(project).task.space.representation.views
        assert {"encoder", "emotions", "features"} <= views.keys()


def test_commands_measure_new_data_with_every_set_in_use(encoder, path, folder, tmp_path):
    begun(path, folder, "whisper").close()
    more, out = recordings(tmp_path / "more", 4, first=8), tmp_path / "out.csv"
    assert not main(["export", str(path), "--apply", str(more), "--out", str(out)])
    assert [row["predicted"] for row in rows(out)] == ["x", "x", "y", "y"]
    assert not main(["add", str(path), str(more)])
    with Project.open(path) as project:
        assert project.dataset.features.shape == (12, 969)
        assert np.isfinite(project.dataset.features).all()


def test_remeasuring_can_be_left_to_a_cluster(encoder, path, folder):
    begun(path, folder).close()
    assert not main(["remeasure", str(path), "--set", "whisper", "--scheduler", "cluster"])
    assert encoder.calls[-2:] == [(name, 8, {"scheduler": "cluster"}) for name in BOTH]


def test_whisper_tiny_s_features_go_on_working_and_never_mix_with_the_encoder_s(path, tmp_path):
    tiny = replace(calls(40, features=384), feature_names=ENCODER_FEATURES[:384])
    new = replace(calls(40, features=768), feature_names=ENCODER_FEATURES, ids=tiny.ids + "b")
    with Project.create(path, tiny) as project:
        project.tell("item0", "a")
        project.tell("item1", "b")
        project.export(out := tmp_path / "out.csv", tiny)
        assert {row["predicted"] for row in rows(out)} == {"a", "b"}
        for use in (project.add, lambda data: project.export(out, data)):
            with pytest.raises(AlcurioError, match="remeasure"):
                use(new)


def test_the_encoder_takes_over_with_every_answer_and_the_open_question(
    encoder, path, folder, monkeypatch
):
    with begun(path, folder) as project:
        upgrade, prepared = Upgrade(project), []
        encoder.may_finish.clear()
        thread = threading.Thread(target=lambda: prepared.append(upgrade.prepare(unwatched)))
        thread.start()
        with project.session.lock:
            answer(project, 1)
        encoder.may_finish.set()
        thread.join()
        answer(project, 1)
        before = project.labels, project.ask()
        with monkeypatch.context() as patch:
            # It has all been prepared.
            patch.setattr("alcurio_gui.labelling.prepared.labelling_task", None)
            assert upgrade.take_over(prepared[0])
            assert (project.labels, project.ask()) == before
            assert learner(project).run.labels == 6
        assert encoder.calls[-1] == ("whisper", 8, {"background": True})
        assert not upgrade.is_due
        features = project.dataset.features
    with Project.open(path) as project:
        assert project.items.in_use == BOTH
        assert np.array_equal(project.dataset.features, features)


def test_items_that_are_added_meanwhile_or_later_get_the_features_too(
    encoder, path, folder, tmp_path
):
    with begun(path, folder) as project:
        upgrade = Upgrade(project)
        ready = upgrade.prepare(unwatched)
        project.add(alcurio.load(recordings(tmp_path / "more", 2, first=8)))
        assert not upgrade.take_over(ready)
        assert upgrade.take_over(upgrade.prepare(unwatched))
        project.add(alcurio.load(recordings(tmp_path / "late", 2, first=10)), later=["whisper"])
        project.export(tmp_path / "out.csv")
        assert "yet to measure 2 items" in project.notices[-1]
        assert upgrade.is_due
        assert upgrade.take_over(upgrade.prepare(unwatched))
        assert encoder.calls[-1][:2] == ("whisper", 2)
        assert project.dataset.features.shape == (12, 969)
        assert np.isfinite(project.dataset.features).all()


def test_features_that_the_user_chose_are_left_alone(encoder, path, folder):
    with begun(path, folder) as project:
        assert Upgrade(project).is_due
        project.use_features("builtin")
        assert not Upgrade(project).is_due


def test_the_old_default_model_gives_way_with_the_features(encoder, path, folder):
    with begun(path, folder, model="logistic", components=40) as project:
        upgrade = Upgrade(project)
        upgrade.take_over(upgrade.prepare(unwatched))
        assert "emotions" in learner(project).run.known().gaussian_fit().representation.views


def test_a_changed_recording_starts_no_download_on_opening(encoder, path, folder):
    begun(path, folder, "whisper").close()
    tone(folder / "secret-x0.wav", 500, seconds=0.5)
    encoder.is_ready = False
    with Project.open(path) as project:
        assert not encoder.downloads
        assert np.isnan(project.dataset.features[:, 0]).sum() == 1
        assert Upgrade(project).is_due
