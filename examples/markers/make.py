"""Writes a detector of coloured markers, and a picture of some.

It needs no training: a marker's score is how much its colour exceeds the others over a window of
its size. The thresholds and the suppression are those of any detector.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from PIL import Image, ImageDraw

HERE = Path(__file__).parent
ROWS, COLUMNS, MARKER, STRIDE = 60, 80, 12, 2

model = onnx.parser.parse_model(f"""
    <ir_version: 9, opset_import: ["": 18]>
    markers (float[1, 3, {ROWS}, {COLUMNS}] image) => (float[n, 6] found)
    <int64[3] flat = {{1, 3, -1}}, int64[1] most = {{10}}, float[1] overlap = {{0.1}},
     float[1] least = {{0.5}}, int64 box = {{2}},
     int64[1] kind = {{1}}, int64 first = {{0}}, int64[1] last = {{-1}}> {{
        windows = AveragePool<kernel_shape = [{MARKER}, {MARKER}],
                              strides = [{STRIDE}, {STRIDE}]>(image)
        excess = Conv(windows, contrast)
        scores = Reshape(excess, flat)
        chosen = NonMaxSuppression(anchors, scores, most, overlap, least)
        indices = Gather<axis = 1>(chosen, box)
        corners = Gather(anchors, first)
        boxes = Gather(corners, indices)
        score = GatherND(scores, chosen)
        column = Unsqueeze(score, last)
        number = Gather<axis = 1>(chosen, kind)
        classes = Cast<to = 1>(number)
        found = Concat<axis = 1>(boxes, column, classes)
    }}""")
top, left = np.mgrid[: ROWS - MARKER + 1 : STRIDE, : COLUMNS - MARKER + 1 : STRIDE]
constants = {
    "anchors": np.stack([left, top, left + MARKER, top + MARKER], -1).reshape(1, -1, 4),
    "contrast": (1.5 * np.eye(3) - 0.5).reshape(3, 3, 1, 1),
}
for name, values in constants.items():
    model.graph.initializer.append(numpy_helper.from_array(values.astype(np.float32), name))
onnx.save(model, HERE / "markers.onnx")

picture = Image.new("RGB", (4 * COLUMNS, 4 * ROWS), (90, 90, 96))
for colour, x, y in ("#e01b24", 40, 48), ("#1fc42a", 200, 64), ("#1c2ef0", 120, 160):
    ImageDraw.Draw(picture).rounded_rectangle((x, y, x + 47, y + 47), 10, colour)
picture.save(HERE / "markers.png")
