// The graphic of where the rows lie on the query, and its zoom. Sizes are in pixels.

const LANE_HEIGHT = 8;
const ARROW_HEIGHT = 9;
const LABEL_HEIGHT = 14;
const LABEL_LETTER_WIDTH = 6.5;
const LONGEST_LABEL = 28;
const MOST_LABELS = 60;
const MOST_ARROWS = 2000;
const TICK_DISTANCE = 90;
const SHORTEST_DRAG = 6;
const NARROWEST_VIEW = 20;

const viewLength = () => state.view.end - state.view.start + 1;
const isZoomed = () => viewLength() < state.result.length;

// Shows this many letters around a position, or as nearly as the query allows.
function zoom(middle, letters) {
  const { length } = state.result;
  const shown = Math.min(length, Math.max(NARROWEST_VIEW, Math.round(letters)));
  const before = Math.max(0, Math.min(length - shown, Math.round(middle - shown / 2)));
  state.view = { start: before + 1, end: before + shown };
  showRows();
}

// Moves the view by a share of its length, and widens it by a factor.
const moveView = (shift, factor) => zoom(state.view.start - 1 + (0.5 + shift) * viewLength(), factor * viewLength());

function drawGraphic() {
  const { view, result, rows } = state;
  const width = byId("graphic").clientWidth;
  // The place of the edge that follows a position.
  const x = (position) => Math.max(0, Math.min(width, width * (position - view.start + 1) / viewLength()));
  const [shapes, height, drawn] = search.listsDomains ? domains(rows, x, width)
    : listsLoci() ? arrows(rows, x, width) : lanes(rows.slice(0, state.limit), x, width);
  byId("ruler").replaceChildren(ruler(x, width));
  byId("graphic").replaceChildren(svg("svg", { height, role: "img", "aria-label": "The table's rows along the query" }, shapes));
  byId("caption").textContent = drawn < rows.length
    ? `Where ${commas(drawn)} of the ${commas(rows.length)} rows lie on the query` : `Where the ${search.listsDomains ? "domains" : "hits"} lie on the query`;
  const limits = {
    "zoom-in": viewLength() <= NARROWEST_VIEW, "zoom-out": !isZoomed(), whole: !isZoomed(),
    left: view.start === 1, right: view.end === result.length,
  };
  // A button that was disabled outright would lose the keyboard's focus.
  for (const [id, isReached] of Object.entries(limits)) byId(id).setAttribute("aria-disabled", isReached);
}

function ruler(x, width) {
  const { start, end } = state.view;
  const least = Math.max(1, viewLength() * TICK_DISTANCE / Math.max(width, 1));
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= least);
  const marks = [[0, start, "start"], [width, end, "end"]];
  const margin = 1.6 * LABEL_LETTER_WIDTH * commas(end).length;
  for (let at = step * Math.ceil(start / step); at < end; at += step) {
    if (x(at) > margin && x(at) < width - margin) marks.push([x(at - 0.5), at, "middle"]);
  }
  const parts = marks.flatMap(([at, position, anchor]) => [
    svg("line", { x1: at, x2: at, y1: 22, y2: 27 }),
    svg("text", { x: at, y: 18, "text-anchor": anchor }, [commas(position)]),
  ]);
  parts.push(svg("line", { x1: 0, x2: width, y1: 27, y2: 27, "stroke-width": 2 }));
  return svg("svg", { height: 32, "aria-hidden": true }, parts);
}

// A row's shapes, over a patch that opens it when it is clicked.
function figureOf(row, patch, shapes) {
  const tip = `${row.id} ${row.title}\n${stretch(row)}, ${row.bits.toFixed(1)} bits, E-value ${row.shownEvalue}`;
  const group = svg("g", {}, [svg("title", {}, [tip]), svg("rect", { class: "patch", ...patch }), ...shapes]);
  group.onclick = () => revealRow(row);
  return group;
}

// A lane for each subject, with a bar for each HSP.
function lanes(rows, x, width) {
  const lane = (row, index) => {
    const y = index * LANE_HEIGHT;
    const inView = row.hsps.filter((hsp) => overlaps(place(hsp, 0), state.view));
    // The best is drawn last, on top. The stroke keeps a short hit on a chromosome visible.
    const bars = inView.sort((a, b) => a.bits - b.bits).map((hsp) => {
      const { start, end } = place(hsp, 0);
      return svg("rect", { x: x(start - 1), width: x(end) - x(start - 1), y: y + 2, height: LANE_HEIGHT - 4, style: paint(hsp.bits) });
    });
    const middle = y + LANE_HEIGHT / 2;
    const link = svg("line", { x1: x(row.start - 1), x2: x(row.end), y1: middle, y2: middle, "stroke-width": 0.5 });
    return figureOf(row, { y, width, height: LANE_HEIGHT }, [link, ...bars]);
  };
  return [rows.map(lane), rows.length * LANE_HEIGHT, rows.length];
}

// An arrow for each locus, in the first lane that has room. Those that may be chance lie below.
function arrows(rows, x, width) {
  const drawn = [...rows].sort((a, b) => b.bits - a.bits).slice(0, MOST_ARROWS).sort((a, b) => a.start - b.start);
  const shapes = [];
  let top = 0;
  for (const areWeak of [false, true]) {
    const group = drawn.filter((row) => isWeak(row) === areWeak);
    const hasLabels = !areWeak && group.length <= MOST_LABELS;
    const height = ARROW_HEIGHT + 4 + (hasLabels ? LABEL_HEIGHT : 0);
    const laneEnds = [];
    for (const row of group) {
      const label = !hasLabels ? "" : row.id.length > LONGEST_LABEL ? `${row.id.slice(0, LONGEST_LABEL - 1)}\u2026` : row.id;
      const [from, to] = [x(row.start - 1), x(row.end)];
      const left = Math.max(0, Math.min(from, width - LABEL_LETTER_WIDTH * label.length));
      const right = Math.max(to, left + LABEL_LETTER_WIDTH * label.length);
      const free = laneEnds.findIndex((end) => end <= left);
      const lane = free < 0 ? laneEnds.length : free;
      // Where there are too many for labels, neighbours may touch, so that the lanes stay few.
      laneEnds[lane] = right + (hasLabels ? 8 : 0);
      const y = top + lane * height;
      const parts = [arrow(row, from, to, y + height - ARROW_HEIGHT - 2)];
      if (hasLabels) parts.push(svg("text", { class: "label", x: left, y: y + LABEL_HEIGHT - 2 }, [label]));
      shapes.push(figureOf(row, { x: left - 2, y, width: right - left + 4, height }, parts));
    }
    top += laneEnds.length * height;
  }
  return [shapes, top, drawn.length];
}

function arrow({ strand, bits }, from, to, y) {
  const [tail, tip] = strand === "minus" ? [to, from] : [from, to];
  const neck = strand === "" ? tip : tip - Math.sign(tip - tail) * Math.min(6, to - from);
  const points = [[tail, y], [neck, y], [tip, y + ARROW_HEIGHT / 2], [neck, y + ARROW_HEIGHT], [tail, y + ARROW_HEIGHT]];
  return svg("polygon", { points: points.join(" "), style: paint(bits) });
}

// A drag across the graphic zooms to the stretch that it crosses.
function startDrag(down) {
  if (down.button !== 0) return;
  const [area, marker] = [byId("zoom-area"), byId("dragged")];
  const [{ left }, width] = [area.getBoundingClientRect(), byId("graphic").clientWidth];
  const isOnScrollBar = down.clientX - left > width;
  if (isOnScrollBar) return;
  const crossed = (event) => [down, event].map(({ clientX }) => Math.max(0, Math.min(width, clientX - left))).sort((a, b) => a - b);
  const stop = () => {
    marker.hidden = true;
    area.onpointermove = onpointerup = onpointercancel = null;
  };
  area.onpointermove = (event) => {
    const [from, to] = crossed(event);
    marker.hidden = to - from < SHORTEST_DRAG;
    // Capturing at once would take a plain click away from the row under it.
    if (!marker.hidden) area.setPointerCapture(event.pointerId);
    Object.assign(marker.style, { left: `${from}px`, width: `${to - from}px` });
  };
  onpointercancel = stop;
  onpointerup = (event) => {
    const [from, to] = crossed(event).map((at) => state.view.start - 1 + viewLength() * at / width);
    if (!marker.hidden) zoom((from + to) / 2, to - from);
    stop();
  };
}
