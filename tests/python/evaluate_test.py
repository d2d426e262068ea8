"""Checks `ingot evaluate` against counts that are known."""

import html
from pathlib import Path

import ingot
import numpy as np
import onnx
import soundfile
from models import HOSTILE, build, floats, identity, network
from PIL import Image
from user import UserTest

# The plan's scores are its inputs, so it gives the classes 0, 1, 2, 2 and 1.
ROWS = np.float32([[3, 1, 2], [0, 5, 5], [1, 2, 3], [0, 0, 1], [-1, 0, -2]])
LABELS = [0, 1, 2, 1, 0]
NAMES = "b", "a", "<c>"


class Evaluate(UserTest):
    def build(self, model, *options):
        onnx.save(model, "m.onnx")
        self.compile(*options)

    def test_every_kind_of_label_counts_alike(self):
        self.build(identity("f4", 1, 3), "--meta", "classes=" + ",".join(NAMES))
        np.save("x.npy", ROWS)
        np.save("y.npy", LABELS)
        np.save("hot.npy", np.eye(3)[LABELS])
        np.savez("set.npz", images=ROWS, truth=np.float32(LABELS))
        Path("y.txt").write_text("label\r\n" + "\r\n".join(NAMES[i] for i in LABELS) + "\r\n\r\n")
        lines = (
            f"{i},{a},{NAMES[y]},{b},{c}\n"
            for i, ((a, b, c), y) in enumerate(zip(ROWS, LABELS, strict=True))
        )
        Path("t.csv").write_text(",u,kind,v,w\n" + "".join(lines))
        Path("indexed.csv").write_text(
            "Unnamed: 0" + Path("t.csv").read_text().replace("kind", "Kind")
        )
        for arguments in [
            "x.npy --labels y.npy",
            "x.npy --labels y.npy --board mps2-an386",
            "x.npy --labels hot.npy",
            "x.npy --labels y.txt",
            "set.npz --label-column truth",
            "t.csv --label-column kind",
            "indexed.csv --label-column kind",
        ]:
            found = self.report("evaluate", "-i", *arguments.split())
            self.assertEqual((found["examples"], found["accuracy"]), (5, 0.6), arguments)
        self.assertIn({"expected": 1, "given": 2, "count": 1}, found["confusion"])
        printed = self.ingot(
            "evaluate", "m.plan", "-i", "x.npy", "--labels", "y.npy", "--html", "page.html"
        ).stdout
        self.assertRegex(printed, r"(?s)accuracy +60.00%.*'a' was taken for '<c>' in 1")
        page = Path("page.html").read_text()
        self.assertNotIn("<c>", page)
        self.assertIn("<th><c><td>", html.unescape(page))

    def test_batches_single_scores_and_class_numbers(self):
        self.assertEqual(
            ingot.evaluate(ingot.compile(identity("f4", 2, 3)), ROWS, LABELS).accuracy, 0.6
        )
        chances = ingot.compile(identity("f4", 1, 1))
        self.assertEqual(
            ingot.evaluate(chances, np.float32([0.1, 0.9, 0.6, 0.2]), [0, 1, 0, 0]).accuracy, 0.75
        )
        self.assertEqual(ingot.evaluate(chances, np.float32([0.1, -2, 3]), [1, 0, 1]).accuracy, 1)
        best = ingot.compile(build({"x": ("f4", (1, 3))}, [("ArgMax", ["x"], "y", {"axis": 1})]))
        self.assertEqual(ingot.evaluate(best, ROWS, LABELS).confusion[1, 2], 1)

    def test_folders_name_their_classes(self):
        colours = build({"x": ("f4", (1, 3, 8, 8))}, [("GlobalAveragePool", ["x"], "y")])
        self.build(colours, "--camera", "x", "--meta", "classes=red,green,blue")
        for folder, colour in ("red", "red"), ("red", "lime"), ("green", "lime"), ("blue", "blue"):
            Path("photos", folder).mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (8, 8), colour).save(f"photos/{folder}/{colour}.png")
        self.assertEqual(self.report("evaluate", "-i", "photos")["accuracy"], 0.75)

        self.build(identity("f4", 1, 2), "--audio", "x", "--features", "fbank,bands=2")
        for folder, hertz in ("deep", 700), ("shrill", 4000):
            Path("tones", folder).mkdir(parents=True)
            soundfile.write(
                f"tones/{folder}/a.wav", np.sin(np.arange(4000) * hertz * np.pi / 8000) / 2, 16000
            )
        done = self.ingot("evaluate", "m.plan", "-i", "tones")
        self.assertIn("alphabetical order", done.stderr)
        self.assertRegex(done.stdout, "2 examples\n +accuracy +100.00%")

    def test_folders_with_numbers_are_in_the_order_of_text(self):
        self.build(identity("f4", 1, 12))
        for name, row in zip(sorted(map(str, range(12))), np.eye(12, dtype="f4"), strict=True):
            Path("rows", name).mkdir(parents=True)
            np.save(f"rows/{name}/a.npy", row)
        self.assertEqual(self.report("evaluate", "-i", "rows")["accuracy"], 1)

    def test_the_error_jumps_at_the_layer_that_differs(self):
        self.build(network(HOSTILE, nudge=0.05))
        onnx.save(network(HOSTILE), "other.onnx")
        np.save("x.npy", floats(12, 3, 24, 20))
        self.assertEqual(self.report("evaluate", "-i", "x.npy", "--against", "m.plan")["error"], 0)
        found = self.report(
            "evaluate", "-i", "x.npy", "--against", "other.onnx", "--html", "page.html"
        )
        errors = [layer["error"] for layer in found["layers"]]
        self.assertLess(errors[0], 1e-5)
        self.assertGreater(errors[1], 0.1)
        self.assertGreater(found["error"], 0.1)
        self.assertNotIn("<b>", Path("page.html").read_text())

    def test_labels_that_do_not_fit_are_refused(self):
        self.build(identity("f4", 1, 3))
        np.save("x.npy", ROWS)
        command = ["evaluate", "m.plan", "-i", "x.npy"]
        self.refuses(command, "--labels or --against")
        for labels, cause in (
            (LABELS[1:], "4 labels for 5 examples"),
            ([1, 2, 3, 2, 1], "label 3 of example 2"),
            (ROWS, "one-hot"),
        ):
            np.save("y.npy", labels)
            self.refuses([*command, "--labels", "y.npy"], cause)
        np.save("y.npy", LABELS)
        self.refuses([*command, "--labels", "y.npy", "--html", "x.npy"], "x.npy")
