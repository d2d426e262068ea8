"""Signals for the tests of the audio front ends, and TFLite Micro's features of them."""

import numpy as np
import soundfile
from pymicro_features import MicroFrontend

# An audiobook from LibriVox, in Debian's pocketsphinx-testdata.
RECORDING = (
    "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0880.wav"
)
SPEECH = soundfile.read(RECORDING, dtype="int16")[0]
NOISE = np.random.default_rng(0).integers(-32768, 32768, 4000).astype(np.int16)
SQUARE = np.where(np.arange(4000) // 19 % 2, 32767, -32768).astype(np.int16)
CLICKS = np.where(np.arange(4000) % 401 == 240, -32768, 1).astype(np.int16)
SIGNALS = {
    "speech": SPEECH,
    "silence": np.zeros(4000, np.int16),
    "full scale": np.concatenate([NOISE, SQUARE, np.full(2000, -32768, np.int16), CLICKS]),
}


def by_pymicro(samples):
    front_end = MicroFrontend()
    hops = samples[: len(samples) // 160 * 160].reshape(-1, 160)
    frames = [front_end.process_samples(hop.tobytes()).features for hop in hops]
    return np.array([frame for frame in frames if frame], np.float32)
