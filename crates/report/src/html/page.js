"use strict";
// Text from the search enters the page only through text nodes, never as markup.

const ROWS_AT_ONCE = 100;
const ALIGNMENTS_AT_ONCE = 20;
const MOST_RIBBONS = 500;
const WEAK_EVALUE = 0.01;
const LANE_HEIGHT = 8;
const SCORE_BANDS = [[0, "under 40"], [40, "40 to 50"], [50, "50 to 80"], [80, "80 to 200"], [200, "200 and over"]];
const SVG = "http://www.w3.org/2000/svg";

const byId = (id) => document.getElementById(id);
const data = (name) => Array.from(document.querySelectorAll(`script.${name}`));
const read = (script) => JSON.parse(script.textContent);
const commas = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${commas(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (number) => `${(number < 100 ? Math.min(number, 99.9) : number).toFixed(1)}%`;

const search = read(data("search")[0]);
const queries = data("query").map(read);
const hitLists = data("hits");
const positives = new Set(search.positives);

// `rises` says which way a column sorts at the first click.
const COLUMNS = [
  { heading: "Subject", key: "id", className: "text id", rises: true },
  { heading: "Description", key: "title", className: "text title", rises: true },
  { heading: "Score", key: "bits", show: (bits) => bits.toFixed(1) },
  { heading: "Total", key: "totalBits", show: (bits) => bits.toFixed(1) },
  { heading: "E-value", key: "evalue", show: (_, hit) => hit.shownEvalue, rises: true },
  { heading: "Identity", key: "identity", show: percent },
  { heading: "Query cover", key: "queryCover", show: percent },
  { heading: "Subject cover", key: "subjectCover", show: percent },
  { heading: "Length", key: "length", show: commas },
];

const state = { query: null, hits: [], passed: [], column: null, rises: true, limit: ROWS_AT_ONCE };

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) element.append(child);
  return element;
}
const html = (tag, attributes = {}, children = []) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, children = []) => build(document.createElementNS(SVG, tag), attributes, children);

function chooseQuery() {
  const asked = Number(location.hash.slice(1)) - 1;
  const index = asked in queries ? asked : 0;
  document.querySelector("nav [aria-current]")?.removeAttribute("aria-current");
  const entry = byId("queries").children[index];
  entry.firstChild.setAttribute("aria-current", "true");
  scrollTo(0, 0);
  entry.scrollIntoView({ block: "nearest" });
  Object.assign(state, { query: queries[index], hits: read(hitLists[index]), limit: ROWS_AT_ONCE });
  byId("query-title").textContent = state.query.title;
  byId("results").hidden = state.hits.length === 0;
  drawRuler();
  showHits();
}

// Reads 40, 40%, 0,5, 1e-10, e-10, 10^-10 and 2 x 10^-10. Anything else is NaN.
function typedNumber(text) {
  const plain = text.toLowerCase().replace(/\s|%$/g, "").replace(/[\u2212\u2013]/g, "-")
    .replace(/^(\d*),(\d{1,2})(?!\d)|^(0),(\d+)/, "$1$3.$2$4")
    .replace(/(?:^|[x*\u00d7\u00b7])10(?:\^|\*\*)\(?([-+]?\d+)\)?$/, "e$1").replace(/^e/, "1e");
  return /^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/.test(plain) ? Number(plain) : NaN;
}

// No hit passes a bound that cannot be read, so a mistyped filter is never taken for one that held.
function filteredHits() {
  const fields = byId("filters").elements;
  const bound = (name, otherwise) => {
    const text = fields[name].value.trim();
    const value = text === "" ? otherwise : typedNumber(text);
    fields[name].setAttribute("aria-invalid", Number.isNaN(value));
    return value;
  };
  const text = fields.text.value.trim().toLowerCase();
  const [evalue, identity, cover] = [bound("evalue", Infinity), bound("identity", 0), bound("cover", 0)];
  return state.hits.filter((hit) =>
    hit.evalue <= evalue && hit.identity >= identity && hit.queryCover >= cover &&
    `${hit.id} ${hit.title}`.toLowerCase().includes(text));
}

function sorted(hits) {
  if (!state.column) return hits;
  const { key } = state.column;
  const compare = (a, b) => typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
  return hits.sort((a, b) => (state.rises ? 1 : -1) * compare(a[key], b[key]));
}

function showHits() {
  const hits = state.passed = sorted(filteredHits());
  const unread = document.querySelector("#filters [aria-invalid=true]");
  byId("save").disabled = Boolean(unread);
  const all = counted(state.hits.length, "subject");
  const found = state.hits.length === 0 ? "no hits found"
    : unread ? `the filter "${unread.value}" is not a number`
    : hits.length === state.hits.length ? all : `${commas(hits.length)} of ${all}`;
  byId("query-facts").textContent = `${commas(state.query.length)} ${search.queryUnit}; ${found}`;
  const shown = hits.slice(0, state.limit);
  const rows = shown.map(tableRow);
  byId("rows").replaceChildren(...rows);
  const lanes = shown.map((hit, index) => lane(hit, index, rows[index]));
  const size = { height: shown.length * LANE_HEIGHT, role: "img", "aria-label": "The hits along the query" };
  byId("graphic").replaceChildren(svg("svg", size, lanes));
  byId("more").hidden = shown.length === hits.length;
  byId("more").textContent = `Show more (${commas(hits.length - shown.length)} left)`;
}

const colour = (bits) => `var(--band${SCORE_BANDS.findLastIndex(([least]) => Math.max(bits, 0) >= least)})`;
const along = (position) => `${100 * position / Math.max(state.query.length, 1)}%`;

function drawRuler() {
  const length = state.query.length;
  const power = 10 ** Math.max(0, Math.floor(Math.log10(length / 8)));
  const step = power * [1, 2, 5, 10].find((factor) => length / (power * factor) <= 8);
  const marks = [[0, "1", "start"], [length, commas(length), "end"]];
  for (let at = step; at < length - 0.6 * step; at += step) marks.push([at, commas(at), "middle"]);
  const parts = marks.flatMap(([at, label, anchor]) => [
    svg("line", { x1: along(at), x2: along(at), y1: 22, y2: 27 }),
    svg("text", { x: along(at), y: 18, "text-anchor": anchor }, [label]),
  ]);
  parts.push(svg("line", { x1: 0, x2: "100%", y1: 27, y2: 27, "stroke-width": 2 }));
  byId("ruler").replaceChildren(svg("svg", { height: 32, "aria-hidden": true }, parts));
}

function lane(hit, index, row) {
  const top = index * LANE_HEIGHT;
  const places = hit.alignments.map(({ ends: [ends], bits }) =>
    ({ start: Math.min(...ends) - 1, end: Math.max(...ends), bits }));
  const first = places.reduce((least, place) => Math.min(least, place.start), Infinity);
  const last = places.reduce((most, place) => Math.max(most, place.end), 0);
  // The best is drawn last, on top. The stroke keeps a short hit on a chromosome visible.
  const bars = places.sort((a, b) => a.bits - b.bits).map(({ start, end, bits }) => {
    const style = `fill: ${colour(bits)}; stroke: ${colour(bits)}`;
    return svg("rect", { x: along(start), width: along(end - start), y: top + 2, height: LANE_HEIGHT - 4, style });
  });
  const middle = top + LANE_HEIGHT / 2;
  const group = svg("g", {}, [
    svg("title", {}, [`${hit.id} ${hit.title}\n${hit.bits} bits, E-value ${hit.shownEvalue}`]),
    svg("rect", { class: "lane", width: "100%", y: top, height: LANE_HEIGHT }),
    svg("line", { x1: along(first), x2: along(last), y1: middle, y2: middle, "stroke-width": 0.5 }),
    ...bars,
  ]);
  group.onclick = () => {
    showAlignments(row, hit, true);
    row.scrollIntoView();
  };
  return group;
}

function tableRow(hit) {
  const cells = COLUMNS.map(({ key, className = "", show = String }) => html("td", { class: className }, [show(hit[key], hit)]));
  const button = html("button", { "aria-expanded": false }, [hit.id]);
  cells[0].replaceChildren(button);
  cells[1].replaceChildren(html("div", {}, [hit.title]));
  cells[0].title = hit.id;
  cells[0].style.borderLeftColor = colour(hit.bits);
  cells[1].title = hit.title;
  const row = html("tr", { class: hit.evalue > WEAK_EVALUE ? "hit weak" : "hit" }, cells);
  row.onclick = () => showAlignments(row, hit, button.getAttribute("aria-expanded") === "false");
  return row;
}

function showAlignments(row, hit, open) {
  row.querySelector("button").setAttribute("aria-expanded", open);
  if (row.nextSibling?.className === "detail") row.nextSibling.remove();
  if (!open) return;
  const heading = html("p", {}, [html("strong", {}, [hit.id]), ` ${hit.title} (${commas(hit.length)}\u00a0${search.subjectUnit})`]);
  const list = html("div");
  const more = html("button", { class: "plain" });
  const showUpTo = (count) => {
    const added = hit.alignments.slice(list.children.length, count);
    build(list, {}, added.map((alignment) => html("section", {}, alignmentParts(alignment))));
    const left = hit.alignments.length - list.children.length;
    more.hidden = left === 0;
    more.textContent = `Show more alignments (${commas(left)} left)`;
  };
  more.onclick = () => showUpTo(list.children.length + 4 * ALIGNMENTS_AT_ONCE);
  showUpTo(ALIGNMENTS_AT_ONCE);
  const picture = pairPicture(hit, (index) => {
    showUpTo(index + 1);
    list.children[index].scrollIntoView();
  });
  const cell = html("td", { colspan: COLUMNS.length }, [html("div", {}, [heading, picture, list, more])]);
  row.after(html("tr", { class: "detail" }, [cell]));
}

// The query above the subject, with a ribbon for each alignment. One on the other strand is twisted.
function pairPicture(hit, choose) {
  // Chance alignments, which come last, would hide the clear ones.
  const clear = hit.alignments.findLastIndex(({ evalue }) => evalue <= WEAK_EVALUE) + 1;
  const shown = hit.alignments.slice(0, Math.min(clear || Infinity, MOST_RIBBONS));
  const [[query, top], [subject, bottom]] = [["Query", state.query.length], ["Subject", hit.length]].map(([name, length], side) => {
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
    const style = `fill: ${colour(bits)}; stroke: ${colour(bits)}`;
    const ribbon = svg("polygon", { points: `${a},0 ${b},0 ${d},1 ${c},1`, style }, [
      svg("title", {}, [`${bits} bits, E-value ${shownEvalue}\nquery ${ends[0].join("-")}, subject ${ends[1].join("-")}`]),
    ]);
    ribbon.onclick = () => choose(index);
    return ribbon;
  });
  const band = svg("svg", { y: 21, height: 48, viewBox: "0 0 100 1", preserveAspectRatio: "none" }, ribbons.reverse());
  return svg("svg", { class: "pair", height: 92, role: "img", "aria-label": "Where the two align" }, [...query, ...subject, band]);
}

function saveTable() {
  // A leading quotation mark keeps a spreadsheet from running a title as a formula.
  const inert = (text) => text.replace(/[\t\r\n]/g, " ").replace(/^(?=[-=+@"])/, "'");
  const line = (cells) => `${cells.map((cell) => typeof cell === "string" ? inert(cell) : cell).join("\t")}\n`;
  const rows = state.passed.map((hit) => COLUMNS.map(({ key }) => hit[key]));
  const lines = [COLUMNS.map(({ heading }) => heading), ...rows].map(line);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/tab-separated-values" }));
  html("a", { href, download: `query${queries.indexOf(state.query) + 1}.tsv` }).click();
}

function alignmentParts(alignment) {
  const { bits, score, shownEvalue, columns, ends, frames } = alignment;
  const share = (name) => `${name} ${alignment[name]}/${columns} (${percent(100 * alignment[name] / columns)})`;
  const facts = [`${bits} bits (${score})`, `E-value ${shownEvalue}`, share("identities")];
  if (!search.isDna) facts.push(share("positives"));
  facts.push(share("gaps"));
  const signed = frames.filter((frame) => frame !== 0).map((frame) => frame > 0 ? `+${frame}` : frame);
  if (search.isDna) facts.push(frames[1] > 0 ? "plus strand" : "minus strand");
  else if (signed.length > 0) facts.push(`frame ${signed.join("/")}`);
  const text = alignment.rows ? alignmentLines(alignment)
    : [`Query ${ends[0].join("-")}, subject ${ends[1].join("-")}. A larger -num_alignments shows the letters.`];
  return [html("p", { class: "quiet" }, [facts.join(" \u00b7 ")]), html("pre", {}, text)];
}

// In `rows`, a hyphen is a gap, and a tilde is a hyphen that the sequence holds as a letter.
function alignmentLines({ rows, ends, frames }) {
  const printed = (letters) => letters.replaceAll("~", "-");
  const digits = String(Math.max(...ends.flat())).length;
  const next = [ends[0][0], ends[1][0]];
  const numbered = (side, label, letters, shown) => {
    const direction = frames[side] < 0 ? -1 : 1;
    const stride = frames[side] !== 0 && !search.isDna ? 3 : 1;
    const first = next[side];
    next[side] += direction * stride * letters.replaceAll("-", "").length;
    const [from, to] = next[side] === first ? ["", ""] : [first, next[side] - direction];
    return [`${label}  ${String(from).padEnd(digits)}  `, ...shown, `  ${to}\n`];
  };
  const lines = [];
  for (let start = 0; start < rows[0].length; start += search.lineLength) {
    const [query, subject] = rows.map((row) => row.slice(start, start + search.lineLength));
    const marks = Array.from(query.toUpperCase(), (letter, at) =>
      letter === subject[at] ? (search.isDna ? "|" : letter) : positives.has(letter + subject[at]) ? "+" : " ").join("");
    const runs = Array.from(marks.matchAll(/ +|[^ ]+/g), ({ 0: run, index }) => {
      const letters = printed(subject.slice(index, index + run.length));
      return run[0] === " " ? html("b", {}, [letters]) : letters;
    });
    lines.push(
      start > 0 ? "\n" : "", ...numbered(0, "Query", query, [printed(query)]),
      `${" ".repeat(digits + 9)}${printed(marks)}\n`, ...numbered(1, "Sbjct", subject, runs));
  }
  return lines;
}

function columnHeading(column) {
  const cell = html("th", { class: column.className ?? "", scope: "col" }, [html("button", {}, [column.heading])]);
  cell.onclick = () => {
    state.rises = state.column === column ? !state.rises : Boolean(column.rises);
    state.column = column;
    document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    cell.setAttribute("aria-sort", state.rises ? "ascending" : "descending");
    showHits();
  };
  return cell;
}

function queryEntry({ title, hits }, index) {
  const parts = [html("span", {}, [title]), html("span", { class: "quiet" }, [commas(hits)])];
  return html("li", {}, [html("a", { href: `#${index + 1}`, title }, parts)]);
}

function showQueries() {
  const text = byId("find-query").value.toLowerCase();
  Array.from(byId("queries").children).forEach((entry, index) => {
    entry.hidden = !queries[index].title.toLowerCase().includes(text);
  });
}

document.title = byId("heading").textContent = `${search.task} against ${search.target}`;
byId("settings").textContent = `karlin ${search.version}; ${counted(search.sequences, "sequence")}, ` +
  `${commas(search.letters)} ${search.subjectUnit}; ${search.scheme}`;
byId("command").textContent = search.command;
byId("headings").append(...COLUMNS.map(columnHeading));
byId("legend").append(...SCORE_BANDS.flatMap(([, label], band) => [html("i", { style: `background: var(--band${band})` }), label]));
build(byId("queries"), {}, queries.map(queryEntry));
document.querySelector("nav").hidden = queries.length < 2;
byId("find-query").oninput = showQueries;
byId("filters").oninput = showHits;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("save").onclick = saveTable;
byId("more").onclick = () => {
  state.limit += 4 * ROWS_AT_ONCE;
  showHits();
};
if (queries.length > 0) {
  addEventListener("hashchange", chooseQuery);
  chooseQuery();
} else {
  byId("query-title").textContent = "There were no queries.";
}
