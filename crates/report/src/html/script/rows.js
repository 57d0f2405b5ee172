// Reads the search's data, and makes the table's rows from it. A row is one subject with all its
// HSPs, or with those at one locus. Positions count from 1 and include both ends.

const read = (script) => JSON.parse(script.textContent);
const search = read(document.querySelector("script.search"));

// A query has one result, or in psiblast one for each round.
const queries = [];
for (const script of document.querySelectorAll("script.query")) {
  const result = { ...read(script), script };
  if (!(result.round?.number > 1)) queries.push({ number: queries.length + 1, title: result.title, results: [] });
  result.query = queries.at(-1);
  result.query.results.push(result);
}

const state = {
  result: null,
  filters: null,
  // What the reader chose. Until then, long queries are listed by locus and others by subject.
  byLocus: null,
  // The part of the query in view, and the one locus whose subjects are listed, if any.
  view: null,
  locus: null,
  // The rows of the table, how they are sorted, how many are drawn, and which are open.
  rows: [],
  column: null,
  rises: true,
  limit: 0,
  open: new Set(),
};

const isByLocus = (result) => result.loci > 0 && (state.byLocus ?? result.byLocus);
const isWeak = ({ evalue }) => evalue > search.doubtfulEvalue;
const overlaps = (a, b) => a.start <= b.end && b.start <= a.end;
const best = (items, isBetter) => items.reduce((kept, item) => isBetter(item, kept) ? item : kept);

// Where an HSP lies on the query (side 0) or on the subject (side 1).
const place = ({ ends }, side) => ({ start: Math.min(...ends[side]), end: Math.max(...ends[side]) });

// The span of some HSPs on one side, and how many letters of it they cover.
function extent(hsps, side) {
  const places = hsps.map((hsp) => place(hsp, side)).sort((a, b) => a.start - b.start);
  let [covered, reached] = [0, 0];
  for (const { start, end } of places) {
    covered += Math.max(0, end - Math.max(reached, start - 1));
    reached = Math.max(reached, end);
  }
  return { start: places[0].start, end: reached, covered };
}

// What the filters compare is not rounded.
function makeRow(result, subject, hsps, locus = null) {
  const top = best(hsps, (a, b) => a.bits > b.bits);
  const { evalue, shownEvalue } = best(hsps, (a, b) => a.evalue < b.evalue);
  const [onQuery, onSubject] = [extent(hsps, 0), extent(hsps, 1)];
  const { id, title, file, length, isNew } = subject;
  return {
    subject, hsps, locus, id, title, file, length, isNew, evalue, shownEvalue,
    bits: top.bits,
    totalBits: hsps.reduce((sum, { bits }) => sum + bits, 0),
    identity: 100 * top.identities / top.columns,
    queryCover: 100 * onQuery.covered / result.searchedLength,
    subjectCover: 100 * onSubject.covered / length,
    start: onQuery.start, end: onQuery.end, subjectStart: onSubject.start, subjectEnd: onSubject.end,
    strand: top.frames.every((frame) => frame === 0) ? "" : (top.frames[0] < 0) === (top.frames[1] < 0) ? "plus" : "minus",
  };
}

// A row for each subject, and for each locus a list of rows with the best first.
function rowsOf(result) {
  if (result.rows) return result.rows;
  const { subjects, loci } = read(result.script.nextElementSibling);
  const member = (locus) => ([index, places]) => {
    const hsps = places.map((at) => subjects[index].hsps[at]);
    // A chance HSP beside a clear one would blur its position and its cover.
    return makeRow(result, subjects[index], hsps.filter((hsp) => !isWeak(hsp) || isWeak(hsps[0])), locus);
  };
  return result.rows = {
    subjects: subjects.map((subject) => makeRow(result, subject, subject.hsps)),
    loci: loci.map((members, locus) => members.map(member(locus))),
  };
}

// The letters are most of the file, so they are read only to be shown or saved.
function readLetters(result) {
  if (result.hasLetters) return;
  const { subjects } = rowsOf(result);
  read(result.script.nextElementSibling.nextElementSibling).forEach((pairs, index) => {
    pairs.forEach((pair, at) => subjects[index].hsps[at].letters = pair);
  });
  result.hasLetters = true;
}

// Reads 40, 40%, 0,5, 1e-10, e-10, 10^-10 and 2 x 10^-10. Anything else is NaN.
function typedNumber(text) {
  const plain = text.toLowerCase().replace(/\s|%$/g, "").replace(/[\u2212\u2013]/g, "-")
    .replace(/^(\d*),(\d{1,2})(?!\d)|^(0),(\d+)/, "$1$3.$2$4")
    .replace(/(?:^|[x*\u00d7\u00b7])10(?:\^|\*\*)\(?([-+]?\d+)\)?$/, "e$1").replace(/^e/, "1e");
  return /^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/.test(plain) ? Number(plain) : NaN;
}

// No row passes a bound that cannot be read, so a mistyped filter is never taken for one that held.
function readFilters() {
  const fields = byId("filters").elements;
  const filters = { text: fields.text.value.trim().toLowerCase(), onlyNew: fields.onlyNew.checked, unread: null };
  filters.areSet = filters.text !== "" || filters.onlyNew;
  for (const [name, otherwise] of Object.entries({ evalue: Infinity, identity: 0, queryCover: 0, subjectCover: 0 })) {
    const text = fields[name].value.trim();
    filters[name] = text === "" ? otherwise : typedNumber(text);
    filters.areSet ||= text !== "";
    fields[name].setAttribute("aria-invalid", Number.isNaN(filters[name]));
    if (Number.isNaN(filters[name])) filters.unread ??= text;
  }
  state.filters = filters;
}

function passes(row) {
  const { text, onlyNew, evalue, identity, queryCover, subjectCover } = state.filters;
  return row.evalue <= evalue && row.identity >= identity && row.queryCover >= queryCover &&
    row.subjectCover >= subjectCover && (row.isNew || !onlyNew) &&
    (text === "" || `${row.id} ${row.title} ${row.file ?? ""}`.toLowerCase().includes(text));
}

// A locus is shown by the best of its subjects that pass. Those that may be chance come last.
function passingRows(result) {
  const { subjects, loci } = rowsOf(result);
  if (!isByLocus(result)) return subjects.filter(passes);
  const rows = loci.flatMap((members) => {
    const passing = members.filter(passes);
    return passing.slice(0, 1).map((row) => Object.assign(row, { others: passing.length - 1 }));
  });
  return rows.sort((a, b) => isWeak(a) - isWeak(b) || a.start - b.start);
}

const unfilteredCount = (result) => isByLocus(result) ? result.loci : result.subjects;
const passingCount = (result) => state.filters.areSet && result.subjects > 0 ? passingRows(result).length : unfilteredCount(result);
