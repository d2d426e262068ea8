"""Trains a keyword spotter, and writes words.onnx and speech.flac beside this file.

The model takes 0.8 s of TFLite Micro's audio features, and says which keyword is whole in them.
Any other word, or a part of one, is "other". All speech is synthetic, so expect less of the model
on people. The test set and speech.flac are in voices that it is not trained on.

    apt install espeak-ng
    pip install torch onnx onnxruntime pymicro-features soundfile
    python train.py
"""

import io
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnxruntime
import soundfile
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_static
from pymicro_features import MicroFrontend
from torch import Tensor, nn

CLASSES = ["silence", "other", "yes", "no", "stop", "go"]
OTHERS = "up down left right on off one two three four six nine yet less top step so new get hello"
ACCENTS = ["en-gb", "en-us", "en-gb-scotland", "en-gb-x-rp", "en-029"]
VOICES = "m1 m2 m4 m5 m6 m7 f1 f3 f4 f5 klatt klatt2 Andy Annie aunty boris david linda max steph"
TEST_VOICES = "m3 f2 belinda john quincy"
RATE, HOP, FRAMES, BANDS = 16000, 160, 80, 40
STEPS = 2000

Sound = NDArray[np.float64]
rng = np.random.default_rng(0)


def say(word: str, voice: str, speed: int, pitch: int) -> Sound:
    """Returns the word with a peak of 1, and with no silence around it."""
    command = ["espeak-ng", "--stdout", "-v", voice, "-s", str(speed), "-p", str(pitch), word]
    sound, rate = soundfile.read(io.BytesIO(subprocess.check_output(command)))
    sound = np.fft.irfft(np.fft.rfft(sound, 2 * rate), 2 * RATE)
    sound /= np.abs(sound).max()
    loud = np.flatnonzero(np.abs(sound) > 0.02)
    return np.array(sound[loud[0] : loud[-1]])


def record(voice: str) -> tuple[Tensor, Tensor]:
    """Returns every window of features, and its class, for a recording of a few words.

    The class is -1 where it would be arguable: a word is barely in the window, or barely cut.
    """
    sound, spans = np.zeros(rng.integers(RATE // 2, 2 * RATE)), []
    for word in rng.permutation([*CLASSES[2:], *rng.choice(OTHERS.split(), 2)]):
        speed, pitch = int(rng.integers(130, 210)), int(rng.integers(20, 80))
        spoken = say(word, f"{rng.choice(ACCENTS)}+{voice}", speed, pitch)
        spans.append((word, len(sound) // HOP, len(spoken) // HOP))
        pause = np.zeros(rng.integers(RATE // 3, RATE))
        sound = np.concatenate([sound, spoken * 10 ** rng.uniform(-1.2, -0.1), pause])
    noise = np.convolve(rng.normal(size=len(sound)), np.hanning(rng.integers(3, 12)), "same")
    sound += noise / noise.std() * 10 ** rng.uniform(-4, -2)
    samples = (sound.clip(-1, 1) * 32767).astype(np.int16)

    front_end = MicroFrontend()
    hops = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    frames = [front_end.process_samples(hop.tobytes()).features for hop in hops]
    windows = torch.tensor([frame for frame in frames if frame]).unfold(0, FRAMES, 1).mT
    starts = torch.arange(len(windows))
    labels, most = torch.zeros_like(starts), torch.zeros(len(windows))
    for word, start, length in spans:
        heard = ((starts + FRAMES).clamp(max=start + length) - starts.clamp(min=start)) / length
        labels[heard == 1] = CLASSES.index(word) if word in CLASSES else 1
        most = most.maximum(heard)
    labels[(most > 0) & (most < 1)] = -1
    labels[(most > 0.15) & (most < 0.65)] = 1
    return windows, labels


def collect(voices: str, takes: int) -> tuple[list[Tensor], Tensor]:
    """Returns labelled windows. They overlap, so they stay views of their recordings."""
    recordings = [record(voice) for voice in voices.split() for _ in range(takes)]
    pairs = [(x[at], int(y[at])) for x, y in recordings for at in range(0, len(y), 2) if y[at] >= 0]
    return [window for window, _ in pairs], torch.tensor([label for _, label in pairs])


def train(windows: list[Tensor], labels: Tensor) -> nn.Module:
    model = nn.Sequential(nn.Unflatten(0, (-1, 1)))
    for before, after, size in (1, 16, 5), (16, 24, 3), (24, 32, 3), (32, 32, 3):
        convolution = nn.Conv2d(before, after, size, 2, size // 2)
        model.extend([convolution, nn.BatchNorm2d(after), nn.ReLU()])
    model.extend([nn.Flatten(), nn.Linear(32 * 5 * 3, len(CLASSES))])
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, STEPS)
    for _ in range(STEPS):
        batch = rng.integers(len(windows), size=48)
        scores = model(torch.stack([windows[index] for index in batch]))
        optimizer.zero_grad()
        nn.functional.cross_entropy(scores, labels[batch]).backward()
        optimizer.step()
        schedule.step()
    return model.append(nn.Softmax(1)).eval()


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    windows, labels = collect(VOICES, 14)
    model = train(windows, labels)

    here = Path(__file__).parent
    path = here / "words.onnx"
    names = {"input_names": ["features"], "output_names": ["chances"]}
    torch.onnx.export(model, (torch.zeros(1, FRAMES, BANDS),), path, dynamo=False, **names)
    feeds = ({"features": window[None].numpy()} for window in windows[::100])
    reader = SimpleNamespace(get_next=lambda: next(feeds, None))
    quantize_static(path, path, reader, per_channel=True)

    windows, labels = collect(TEST_VOICES, 6)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    guesses = [session.run(None, {"features": x[None].numpy()})[0].argmax() for x in windows]
    right = np.array(guesses) == labels.numpy()
    print(f"accuracy on held-out voices: {right.mean():.1%} of {len(right)} windows")
    for label, name in enumerate(CLASSES):
        print(f"  {name}: {right[labels.numpy() == label].mean():.1%}")

    sound = rng.normal(0, 0.0005, int(4.4 * RATE))
    for number, word in enumerate(["yes", "stop", "go"]):
        spoken = say(word, f"en-us+{TEST_VOICES.split()[0]}", 160, 50)
        start = int((1 + 1.2 * number) * RATE)
        sound[start : start + len(spoken)] += 0.3 * spoken
    soundfile.write(here / "speech.flac", sound, RATE, "PCM_16")


if __name__ == "__main__":
    main()
