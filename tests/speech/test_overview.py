import numpy as np
import pytest

from alcurio_gui.speech import audio
from alcurio_gui.speech.overview import Overview


@pytest.mark.parametrize("rate", [8_000, 11_025])
def test_an_outline_has_each_channel_s_peaks_and_is_read_only_once(save, monkeypatch, rate):
    levels = np.random.default_rng(0).uniform(0.05, 0.9, (130, 2))
    sound = np.zeros((130 * rate, 2))
    sound[rate // 2 :: rate] = levels
    path, edges = save(sound, rate=rate), np.arange(131.0)
    overview = Overview(path)
    assert overview.lacking(50, 70) == [3, 4]
    assert np.isnan(overview.heights(0, edges)).all()
    for block in overview.lacking(0, 130):
        overview.fill(block)

    monkeypatch.setattr(audio, "read", None)
    again = Overview(path)
    assert again.lacking(0, 130) == []
    heights = np.column_stack([again.heights(channel, edges) for channel in (0, 1)])
    np.testing.assert_allclose(heights, levels / levels.max(), atol=0.01)

    save(sound[::-1], rate=rate).replace(path)
    assert not again.is_of(path)
    assert len(Overview(path).lacking(0, 130)) == 9
