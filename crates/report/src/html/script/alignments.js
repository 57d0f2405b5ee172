// The alignments of an open row, in the lines of BLAST's text report.

const ALIGNMENTS_AT_ONCE = 20;
const MOST_RIBBONS = 500;
// The padding of an open row, in letters.
const DETAIL_MARGIN = 3;
const NARROW_LINE = 70;

const positives = new Set(search.positives);
const letterWidth = () => byId("letter").getBoundingClientRect().width;

function alignmentsOf(row) {
  const list = html("div");
  const more = button("", () => showUpTo(list.children.length + 4 * ALIGNMENTS_AT_ONCE));
  const showUpTo = (count) => {
    build(list, {}, row.hsps.slice(list.children.length, count).map(alignment));
    const left = row.hsps.length - list.children.length;
    more.hidden = left === 0;
    more.textContent = `Show more alignments (${commas(left)} left)`;
  };
  showUpTo(ALIGNMENTS_AT_ONCE);
  const picture = pairPicture(row, (index) => {
    showUpTo(index + 1);
    list.children[index].scrollIntoView();
  });
  return [picture, list, more];
}

// The query above the subject, with a ribbon for each alignment. One on the other strand is twisted.
function pairPicture(row, choose) {
  // Chance alignments, which come last, would hide the clear ones.
  const clear = row.hsps.findLastIndex((hsp) => !isWeak(hsp)) + 1;
  const shown = row.hsps.slice(0, Math.min(clear || Infinity, MOST_RIBBONS));
  const [[query, top], [subject, bottom]] = [["Query", state.result.length], ["Subject", row.length]].map(([name, length], side) => {
    const places = shown.flatMap(({ ends }) => ends[side]);
    let [first, last] = [Math.min(...places), Math.max(...places)];
    // A gene on a chromosome would be a hairline, so only the stretch that aligns is drawn.
    if (last - first > length / 20) [first, last] = [1, length];
    const label = (position, x, anchor) => svg("text", { x, y: side ? 86 : 12, "text-anchor": anchor }, [position]);
    const unit = side ? search.subjectUnit : search.queryUnit;
    const axis = [
      svg("line", { x1: 0, x2: "100%", y1: side ? 71 : 19, y2: side ? 71 : 19, "stroke-width": 2 }),
      label(commas(first), 0, "start"), label(commas(last), "100%", "end"),
      label(`${name}${last - first + 1 < length ? ", part of" : ","} ${commas(length)} ${unit}`, "50%", "middle"),
    ];
    const edges = ([from, to]) => (from <= to ? [from - 1, to] : [from, to - 1])
      .map((edge) => 100 * (edge - first + 1) / (last - first + 1));
    return [axis, edges];
  });
  const ribbons = shown.map(({ ends, bits, shownEvalue }, index) => {
    const [[a, b], [c, d]] = [top(ends[0]), bottom(ends[1])];
    const ribbon = svg("polygon", { points: `${a},0 ${b},0 ${d},1 ${c},1`, style: paint(bits) }, [
      svg("title", {}, [`${tenths(bits)} bits, E-value ${shownEvalue}\nquery ${ends[0].join("-")}, subject ${ends[1].join("-")}`]),
    ]);
    ribbon.onclick = () => choose(index);
    return ribbon;
  });
  const band = svg("svg", { y: 21, height: 48, viewBox: "0 0 100 1", preserveAspectRatio: "none" }, ribbons.reverse());
  return svg("svg", { class: "pair", height: 92, role: "img", "aria-label": "Where the two align" }, [...query, ...subject, band]);
}

function alignment(hsp) {
  const { bits, score, shownEvalue, columns, ends, frames } = hsp;
  const share = (name) => `${name} ${hsp[name]}/${columns} (${percent(100 * hsp[name] / columns)})`;
  const facts = [`${tenths(bits)} bits (${score})`, `E-value ${shownEvalue}`, share("identities")];
  if (!search.isDna) facts.push(share("positives"));
  facts.push(share("gaps"));
  const signed = frames.filter((frame) => frame !== 0).map((frame) => frame > 0 ? `+${frame}` : frame);
  if (search.isDna) facts.push(frames[1] > 0 ? "plus strand" : "minus strand");
  else if (signed.length > 0) facts.push(`frame ${signed.join("/")}`);
  const lines = hsp.letters ? html("pre", {}, alignmentLines(hsp))
    : html("p", {}, [`Query ${ends[0].join("-")}, subject ${ends[1].join("-")}. A larger -num_alignments shows the letters.`]);
  return html("section", {}, [html("p", { class: "quiet" }, [facts.join(" \u00b7 ")]), lines]);
}

// In `letters`, a hyphen is a gap, and a tilde is a hyphen that the sequence holds as a letter.
function alignmentLines({ letters: rows, ends, frames }) {
  const printed = (letters) => letters.replaceAll("~", "-");
  const digits = String(Math.max(...ends.flat())).length;
  // Beside its letters, a line has a label and two positions. A narrow screen gets short labels.
  const width = Math.floor(byId("table").clientWidth / letterWidth()) - DETAIL_MARGIN;
  const [labels, gap] = width < NARROW_LINE ? [["Q", "S"], " "] : [["Query", "Sbjct"], "  "];
  const indent = labels[0].length + digits + 2 * gap.length;
  const room = width - indent - gap.length - digits;
  const lineLength = Math.min(search.lineLength, Math.max(10, room - room % 5));
  const next = [ends[0][0], ends[1][0]];
  const numbered = (side, letters, shown) => {
    const direction = frames[side] < 0 ? -1 : 1;
    const stride = frames[side] !== 0 && !search.isDna ? 3 : 1;
    const first = next[side];
    // A backslash skips one base, and a slash reads one again.
    const moves = Array.from(letters, (letter) => ({ "-": 0, "\\": 1, "/": -1 })[letter] ?? stride);
    next[side] += direction * moves.reduce((sum, move) => sum + move);
    const [from, to] = next[side] === first ? ["", ""] : [first, next[side] - direction];
    return [`${labels[side]}${gap}${from}`.padEnd(indent), ...shown, `${gap}${to}\n`];
  };
  const lines = [];
  for (let start = 0; start < rows[0].length; start += lineLength) {
    const [query, subject] = rows.map((row) => row.slice(start, start + lineLength));
    const marks = Array.from(query.toUpperCase(), (letter, at) =>
      letter === subject[at] ? (search.isDna ? "|" : letter) : positives.has(letter + subject[at]) ? "+" : " ").join("");
    const runs = Array.from(marks.matchAll(/ +|[^ ]+/g), ({ 0: run, index }) => {
      const letters = printed(subject.slice(index, index + run.length));
      return run[0] === " " ? html("b", {}, [letters]) : letters;
    });
    lines.push(
      start > 0 ? "\n" : "", ...numbered(0, query, [printed(query)]),
      `${" ".repeat(indent)}${printed(marks)}\n`, ...numbered(1, subject, runs));
  }
  return lines;
}
