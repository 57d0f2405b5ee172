// The table of one query's rows.

const ROWS_AT_ONCE = 100;

const listsLoci = () => isByLocus(state.result) && state.locus === null;
const hasPlaces = () => search.listsDomains || isByLocus(state.result);
const tenths = (number) => number.toFixed(1);

// `rises` says which way a column sorts at the first click, and `when` says if it is shown.
const COLUMNS = [
  { heading: search.listsDomains ? "Domain" : "Subject", key: "id", className: "text id", rises: true },
  { heading: "Description", key: "title", className: "text title", rises: true },
  { heading: "File", key: "file", className: "text file", rises: true, when: () => search.hasFiles },
  { heading: "Position", key: "start", show: (_, row) => stretch(row), rises: true, when: hasPlaces },
  { heading: "Strand", key: "strand", className: "text", when: () => hasPlaces() && search.hasStrands },
  { heading: "Score", key: "bits", show: tenths },
  { heading: "Total", key: "totalBits", show: tenths, when: () => !hasPlaces() },
  { heading: "E-value", key: "evalue", show: (_, row) => row.shownEvalue, rises: true },
  { heading: "Identity", key: "identity", show: percent },
  { heading: "Query cover", key: "queryCover", show: percent, when: () => !hasPlaces() },
  { heading: "Subject cover", key: "subjectCover", show: percent },
  { heading: "Length", key: "length", show: commas },
  { heading: "Other subjects", key: "others", show: commas, when: listsLoci },
];
const shownColumns = () => COLUMNS.filter(({ when = () => true }) => when());

function sorted(rows) {
  if (!shownColumns().includes(state.column)) return rows;
  const { key } = state.column;
  const alphabet = new Intl.Collator("en", { numeric: true });
  const compare = (a, b) => typeof a === "string" ? alphabet.compare(a, b) : a - b;
  return rows.sort((a, b) => (state.rises ? 1 : -1) * compare(a[key], b[key]));
}

function columnHeading(column) {
  const cell = html("th", { class: column.className ?? "", scope: "col" }, [html("button", {}, [column.heading])]);
  cell.onclick = () => {
    state.rises = state.column === column ? !state.rises : Boolean(column.rises);
    state.column = column;
    document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    cell.setAttribute("aria-sort", state.rises ? "ascending" : "descending");
    showRows();
  };
  return cell;
}

function drawTable() {
  const [columns, shown] = [shownColumns(), state.rows.slice(0, state.limit)];
  COLUMNS.forEach((column, index) => byId("headings").children[index].hidden = !columns.includes(column));
  refill(byId("rows"), shown.flatMap((row) => [tableLine(row, columns), ...(state.open.has(row) ? [detailLine(row)] : [])]));
  byId("more").hidden = shown.length === state.rows.length;
  byId("more").textContent = `Show more (${commas(state.rows.length - shown.length)} left)`;
}

const lineOf = (row) => byId("rows").querySelectorAll("tr.hit")[state.rows.indexOf(row)];

function tableLine(row, columns) {
  const cells = columns.map(({ heading, key, className = "", show = String }) =>
    html("td", { class: className, "data-heading": heading }, [show(row[key], row)]));
  const opener = html("button", { "aria-expanded": state.open.has(row), title: row.id }, [row.id]);
  cells[0].replaceChildren(html("div", {}, [opener, row.isNew ? html("mark", {}, ["new"]) : ""]));
  cells[0].style.borderLeftColor = search.listsDomains ? familyColour(row) : colour(row.bits);
  cells[1].replaceChildren(...(row.title ? [html("div", { title: row.title }, [row.title])] : []));
  const line = html("tr", { class: isWeak(row) ? "hit weak" : "hit" }, cells);
  line.onclick = () => {
    if (state.open.delete(row)) line.nextSibling.remove();
    else {
      state.open.add(row);
      line.after(detailLine(row));
    }
    opener.setAttribute("aria-expanded", state.open.has(row));
  };
  return line;
}

// Opens a row, and brings it into view.
function revealRow(row) {
  state.limit = Math.max(state.limit, state.rows.indexOf(row) + 1);
  state.open.add(row);
  drawTable();
  lineOf(row).scrollIntoView();
  lineOf(row).querySelector("button").focus();
}

function detailLine(row) {
  readLetters(state.result);
  const heading = html("p", {}, [html("strong", {}, [row.id]), ` ${row.title} (${commas(row.length)}\u00a0${search.subjectUnit})`]);
  const parts = [heading, ...(listsLoci() ? [locusButtons(row)] : []), ...alignmentsOf(row)];
  return html("tr", { class: "detail" }, [html("td", { colspan: shownColumns().length }, [html("div", {}, parts)])]);
}

function locusButtons(row) {
  const zoomToRow = () => zoom((row.start - 1 + row.end) / 2, 1.5 * (row.end - row.start + 1));
  const buttons = [button("Zoom to this locus", () => {
    zoomToRow();
    byId("zoom-out").focus();
  })];
  if (row.others > 0) {
    buttons.push(button(`List all ${commas(row.others + 1)} subjects here`, () => {
      Object.assign(state, { locus: row.locus, viewBefore: state.view });
      state.open.delete(row);
      zoomToRow();
      byId("all-loci").focus();
    }));
  }
  return html("p", { class: "buttons" }, buttons);
}

function leaveLocus() {
  const { locus } = state;
  Object.assign(state, { locus: null, view: state.viewBefore });
  showRows();
  (lineOf(state.rows.find((row) => row.locus === locus))?.querySelector("button") ?? byId("query-title")).focus();
}
