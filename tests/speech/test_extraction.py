import os

import loky
import numpy as np
import psutil
import pytest

from alcurio_gui.errors import AlcurioError
from alcurio_gui.paths import cache_folder
from alcurio_gui.speech import cache, sets
from alcurio_gui.speech.audio import Clip
from alcurio_gui.speech.extraction import extract
from tests.speech.sounds import noise, silence, voice


@pytest.fixture
def handed_out(monkeypatch):
    """The clips that have been given to workers."""
    clips, submit = [], loky.ProcessPoolExecutor.submit

    def spy(self, work, task, *rest):
        clips.extend(task.values() if isinstance(task, dict) else [])
        return submit(self, work, task, *rest)

    monkeypatch.setattr(loky.ProcessPoolExecutor, "submit", spy)
    return clips


def parts(path, count):
    return [Clip(path, i / 5, (i + 1) / 5) for i in range(count)]


def workers():
    return [child for child in psutil.Process().children() if "LokyProcess" in str(child.cmdline())]


def test_workers_give_each_clip_its_own_features_in_order(save):
    clips, told = parts(save(voice((100, 400), 8)), 40), []
    found = extract(clips, jobs=2, progress=lambda _, done, total: told.append((done, total)))
    alone = [sets.features(clip, "builtin") for clip in clips]
    np.testing.assert_allclose(found.values, alone, rtol=1e-3, atol=1e-3)
    assert 190 <= len(set(found.names)) == len(found.names) <= 210
    assert told == sorted(told)
    assert told[-1] == (40, 40)


def test_bad_clips_are_listed_and_the_rest_load(save, tmp_path):
    os.truncate(save(voice(), "cut.wav"), 20_000)
    (tmp_path / "text.wav").write_text("not a sound")
    save(silence() + 0.2, "flat.wav")
    save(voice(seconds=0.05), "blip.wav")
    save(silence(0), "empty.wav")
    save(noise() * np.nan, "nan.wav", subtype="FLOAT")
    reasons = {
        "cut.wav": "truncated",
        "text.wav": "unreadable (Format not recognised)",
        "gone.wav": "unreadable (No such file or directory)",
        "flat.wav": "silent",
        "blip.wav": "too short (0.05 s)",
        "empty.wav": "too short (0.00 s)",
        "nan.wav": "damaged (some samples are not numbers)",
    }
    found = extract([*(Clip(tmp_path / name) for name in reasons), Clip(save(voice()))], jobs=1)
    assert {clip.path.name: reason for clip, reason in found.problems.items()} == reasons
    assert found.usable.tolist() == [False] * 7 + [True]
    assert np.isnan(found.values[:7]).all()
    assert np.isfinite(found.values[7]).all()


def test_a_cancelled_extraction_leaves_no_process_and_resumes(save, handed_out):
    clips, told = parts(save(voice((100, 400), 8)), 40), []
    others = workers()

    def cancel(_, done, total):
        told.append(done)
        if done >= 10:
            assert set(workers()) - set(others)
            raise InterruptedError

    with pytest.raises(InterruptedError):
        extract(clips, jobs=1, progress=cancel)
    assert set(workers()) <= set(others)

    handed_out.clear()
    resumed = extract(clips, jobs=1)
    assert handed_out == clips[told[-1] :]
    assert np.array_equal(extract(clips).values, resumed.values)
    assert handed_out == clips[told[-1] :]


def test_a_file_replaced_with_the_same_size_and_date_is_measured_again(save):
    path = save(voice(110))
    before, old = extract([Clip(path)]), path.stat()
    os.utime(save(voice(220)), ns=(old.st_atime_ns, old.st_mtime_ns))
    change = extract([Clip(path)]).values - before.values
    assert change[0, before.names.index("pitch_median")] == pytest.approx(12, abs=0.1)


def test_another_channel_or_extractor_is_not_served_from_the_cache(save, handed_out, monkeypatch):
    path = save(np.column_stack([voice(110), voice(220)]))
    left, right = Clip(path, channel=0), Clip(path, channel=1)
    extract([left])
    extract([left, right])
    monkeypatch.setattr(sets.Recipe, "fingerprint", lambda _: "changed")
    extract([left])
    assert handed_out == [left, right, left]


def test_a_worker_that_dies_is_reported(save):
    others = workers()

    def kill(*_):
        for worker in set(workers()) - set(others):
            worker.kill()

    with pytest.raises(AlcurioError, match="stopped"):
        extract([Clip(save(voice()))], progress=kill)


def test_a_damaged_cache_says_what_to_do():
    name = f"builtin-{sets.FEATURE_SETS['builtin'].fingerprint()}.sqlite"
    (cache_folder() / "features").mkdir()
    (cache_folder() / "features" / name).write_text("not a database" * 20)
    with pytest.raises(AlcurioError, match=f"{name}.*Delete it"):
        extract([])


def test_an_unknown_feature_set_is_refused_with_the_choices():
    with pytest.raises(AlcurioError, match="builtin, egemaps, compare, whisper"):
        extract([], "mfcc")


def test_a_silent_clip_is_not_heard_twice(save, handed_out):
    clip = Clip(save(silence()))
    assert extract([clip]).problems == extract([clip]).problems == {clip: "silent"}
    assert handed_out == [clip]


def test_background_workers_have_a_low_priority_and_leave_a_core_free(save, monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    others = workers()
    low = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", min(psutil.Process().nice() + 10, 19))

    def stop_once_low(*_):
        if [worker.nice() for worker in set(workers()) - set(others)] == [low]:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        extract(parts(save(voice()), 4), progress=stop_once_low, background=True)


def test_a_length_is_found_once_until_the_file_changes(save, tmp_path, monkeypatch):
    probed, probe = [], cache.probe
    monkeypatch.setattr(cache, "probe", lambda path: probed.append(path.name) or probe(path))
    paths = [
        save(voice(seconds=1), "a.wav"),
        save(voice(seconds=2), "b.wav"),
        tmp_path / "gone.wav",
    ]
    cache.probe_all(paths, int)
    save(voice(seconds=3), "b.wav")
    a, b, gone = cache.probe_all(paths, int)
    assert (a, b.duration, gone.reason) == ((1, 1, 16_000), 3, "no such file")
    assert probed[3:] == ["b.wav", "gone.wav"]
    monkeypatch.setenv("ALCURIO_CACHE", str(paths[0]))  # where no folder can be made
    assert cache.probe_all(paths[:1], int) == [a]
