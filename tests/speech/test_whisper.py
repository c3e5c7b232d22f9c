import numpy as np
import pytest
from scipy.special import erf, softmax

from alcurio_gui.speech import encoder, sets, weights, whisper
from alcurio_gui.speech.audio import Clip
from alcurio_gui.speech.extraction import extract
from tests.speech.sounds import noise, voice

pytestmark = pytest.mark.usefixtures("real_encoder")

SOUND = voice((100, 300), 1.5) + noise(1.5, 0.01)
# Each layer's output for SOUND at (frame, feature), from transformers 5.27.1 on PyTorch 2.13.0.
REFERENCE = {
    (40, 100): [0.5867, 0.6595, 0.6474, 0.6603, 0.6628, 0.6422],
    (74, 700): [0.7229, 1.1493, 1.4440, 1.4175, 1.2930, 0.8863],
}


def gelu(x):
    return x * (1 + erf(x / 2**0.5)) / 2


def standardised(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def plain_layer(x, tensors):
    def normalised(x, name):
        return standardised(x) * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    def linear(x, name):
        return x @ tensors[f"{name}.weight"].T + tensors.get(f"{name}.bias", 0)

    y = normalised(x, "self_attn_layer_norm")
    q, k, v = (np.hsplit(linear(y, f"self_attn.{part}_proj"), 12) for part in "qkv")
    heads = [softmax(q[head] @ k[head].T / 8, axis=1) @ v[head] for head in range(12)]
    x = x + linear(np.hstack(heads), "self_attn.out_proj")
    return x + linear(gelu(linear(normalised(x, "final_layer_norm"), "fc1")), "fc2")


def plain_states(mel):
    stem, *layers = weights.read()
    x = mel.T
    for name, stride in ("conv1", 1), ("conv2", 2):
        padded, kernel = np.pad(x, [(1, 1), (0, 0)]), stem[f"{name}.weight"]
        taps = [padded[i : i + len(x) : stride] @ kernel[:, :, i].T.copy() for i in range(3)]
        x = gelu(sum(taps) + stem[f"{name}.bias"])
    x = x + stem["embed_positions.weight"][: len(x)]
    return np.array([x := plain_layer(x, tensors) for tensors in layers])


def test_in_float32_the_encoder_equals_the_reference_and_its_plain_twin():
    stem, *layers = weights.read()
    encode = encoder.load(stem, layers, int8=False)
    states = np.array(encode(whisper.log_mel(SOUND)))
    for (frame, feature), expected in REFERENCE.items():
        assert states[:, frame, feature] == pytest.approx(expected, abs=5e-4)
    odd_length = whisper.log_mel(SOUND)[:, :51]
    np.testing.assert_allclose(encode(odd_length), plain_states(odd_length), atol=1e-3)


def test_the_features_are_the_mean_of_layers_three_to_six_to_within_int8(save):
    found = extract([Clip(save(SOUND, subtype="FLOAT"))], "whisper")
    assert found.names == tuple(f"whisper_{i:03}" for i in range(768))
    exact = standardised(plain_states(whisper.log_mel(SOUND))[2:]).mean(axis=(0, 1))
    assert np.linalg.norm(found.values[0] - exact) < 0.05 * np.linalg.norm(exact)


@pytest.mark.parametrize(("seconds", "rate"), [(0.1, 16000), (0.105, 44100), (30, 8000)])
def test_the_shortest_and_the_longest_piece_have_features(save, seconds, rate):
    features = sets.features(Clip(save(noise(seconds, rate=rate), rate=rate)), "whisper")
    assert features.std() > 0.1
