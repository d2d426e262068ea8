R"html(
<style>
  body { font: 15px system-ui, sans-serif; margin: 2em; color: #222; background: #fff; }
  h1 { font-size: 1.3em; overflow-wrap: anywhere; }
  pre { white-space: pre-wrap; }
  input { width: min(30em, 50%); vertical-align: middle; }
  #now, #pointed { min-height: 2.8em; margin: 0.4em 0; }
  b { padding: 0 0.5em; color: #fff; font-weight: normal; }
</style>
<p>
  <button id="back">Back</button> <button id="play">Play</button> <button id="next">Next</button>
  <input id="turn" type="range" min="0" aria-label="invocation">
  <b style="background: #555">missed</b> <b style="background: #d00">written twice</b>
  <b style="background: #c0c">out of bounds</b>
</p>
<pre id="now"></pre>
<canvas id="grid"></canvas>
<pre id="pointed"></pre>
<script>
const byId = id => document.getElementById(id);
const writers = map.writers.map(([groupRow, groupColumn, localRow, localColumn, row, column, height, width]) =>
  ({groupRow, groupColumn, localRow, localColumn, row, column, height, width}));
const side = Math.max(3, Math.min(40, Math.floor(1024 / Math.max(map.width, map.height))));
const canvas = Object.assign(byId("grid"), {width: map.width * side, height: map.height * side});
const pen = canvas.getContext("2d");
const turn = Object.assign(byId("turn"), {max: writers.length, value: writers.length});

// For each element in view, the turns at which it is written.
const cells = Array.from({length: map.width * map.height}, () => []);
writers.forEach((w, i) => {
  for (let y = Math.max(w.row - map.top, 0); y < Math.min(w.row + w.height - map.top, map.height); ++y)
    for (let x = Math.max(w.column - map.left, 0); x < Math.min(w.column + w.width - map.left, map.width); ++x)
      cells[y * map.width + x].push(i);
});

const describe = w => `workgroup (row ${w.groupRow}, column ${w.groupColumn}), local row ${w.localRow} and column ` +
  `${w.localColumn}, writes ${w.height} x ${w.width} from global row ${w.row} and column ${w.column}`;

function colourOf(y, x, all, done) {
  const isInside = map.top + y < map.rows && map.left + x < map.columns;
  if (!isInside) return done.length ? "#c0c" : "#fff";
  if (done.length !== 1) return done.length ? "#d00" : all.length ? "#eee" : "#555";
  const w = writers[done[0]];
  return `hsl(${70 + (w.groupColumn + 3 * w.groupRow) % 7 * 30} 60% ${(w.localRow + w.localColumn) % 2 ? 72 : 82}%)`;
}

function draw() {
  const count = Number(turn.value), last = writers[count - 1];
  pen.clearRect(0, 0, canvas.width, canvas.height);
  cells.forEach((all, i) => {
    const y = Math.floor(i / map.width), x = i % map.width, done = all.filter(at => at < count);
    pen.fillStyle = colourOf(y, x, all, done);
    pen.fillRect(x * side, y * side, side - (side > 5), side - (side > 5));
    if (side < 30 || !done.length) return;
    pen.fillStyle = "#000";
    pen.fillText(`${writers[done[0]].localRow},${writers[done[0]].localColumn}`, x * side + 4, (y + 0.6) * side);
  });
  pen.lineWidth = 2;
  if (last) pen.strokeRect((last.column - map.left) * side, (last.row - map.top) * side, last.width * side, last.height * side);
  byId("now").textContent = `${count} of ${writers.length} invocations` + (last ? `\n${describe(last)}` : "");
}

function move(by) {
  turn.value = (Number(turn.value) + by + writers.length + 1) % (writers.length + 1);
  draw();
}

let timer = 0;
byId("play").onclick = ({target}) => {
  timer = timer ? clearInterval(timer) : setInterval(move, 150, 1);
  target.textContent = timer ? "Pause" : "Play";
};
byId("back").onclick = () => move(-1);
byId("next").onclick = () => move(1);
turn.oninput = draw;
canvas.onmousemove = event => {
  const y = Math.floor(event.offsetY / side), x = Math.floor(event.offsetX / side);
  const lines = (cells[y * map.width + x] ?? []).map(at => describe(writers[at]));
  byId("pointed").textContent = `row ${map.top + y}, column ${map.left + x}\n${lines.join("\n") || "not written"}`;
};
draw();
</script>
</html>
)html"
