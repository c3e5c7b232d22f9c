"""Embeddings from Whisper's encoder (the `embeddings` extra)."""

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech.audio import RATE
from alcurio_gui.speech.frames import hann, power_spectra, triangles
from alcurio_gui.speech.sets import Extractor

MODEL = "Xenova/whisper-tiny"
REVISION = "5332fcc35e32a33b86612b9a57a89be7906102b1"  # fixed, so cached embeddings stay valid
_POSITIONS = "embed_positions.weight"
_WINDOW = hann(400)


def _mel_filters() -> Floats:
    """Slaney's 80 bands of equal area: evenly spaced to 1 kHz, which is 15 mels, then by ratio."""
    ratio = 6.4 ** (1 / 27)
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / np.log(ratio), 82)
    corners = np.where(mels < 15, mels * 1000 / 15, 1000 * ratio ** (mels - 15))
    filters = triangles(corners, np.fft.rfftfreq(len(_WINDOW), 1 / RATE))
    scaled: Floats = filters * (2 / (corners[2:] - corners[:-2])).astype(np.float32)
    return scaled


_MEL_FILTERS = _mel_filters()


def log_mel(samples: Floats) -> Floats:
    """(80, frames): the input that Whisper was trained on."""
    bands = power_spectra(samples, _WINDOW, len(_WINDOW)) @ _MEL_FILTERS
    logs = np.log10(np.maximum(bands, 1e-10))
    scaled: Floats = (np.maximum(logs, logs.max() - 8) + 4) / 4
    return scaled.T


def download() -> str:
    """The path of the encoder, which is fetched on first use."""
    try:
        return str(hf_hub_download(MODEL, "onnx/encoder_model.onnx", revision=REVISION))
    except Exception as error:  # the hub's errors share no base class with its HTTP client's
        raise AlcurioError(
            f"Could not download {MODEL} from huggingface.co. "
            f"Check the connection and try again. ({error})"
        ) from error


def embeddings() -> Extractor:
    """The encoder's last layer, averaged over time.

    As published, it adds a fixed table of 1,500 positions, and so insists on 30 s of sound. With
    that table turned into an input, a short clip costs only its own length.
    """
    model = onnx.load(download())
    graph = model.graph
    (table,) = (tensor for tensor in graph.initializer if tensor.name == _POSITIONS)
    positions = onnx.numpy_helper.to_array(table)
    width = positions.shape[1]
    graph.input.append(
        onnx.helper.make_tensor_value_info(_POSITIONS, table.data_type, ["positions", width])
    )
    graph.initializer.remove(table)
    del graph.output[1:]  # the attention maps

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # there is a worker on every core
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )

    def measure(samples: Floats) -> Floats:
        mel = log_mel(samples)
        inputs = {"input_features": mel[None], _POSITIONS: positions[: (mel.shape[1] + 1) // 2]}
        embedding: Floats = session.run(None, inputs)[0][0].mean(axis=0)
        return embedding

    return Extractor(tuple(f"whisper_{i:03}" for i in range(width)), measure)
