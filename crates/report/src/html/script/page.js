// Shows the query that the address names, such as #7, or #7.2 for its second round.

function goTo(address) {
  location.hash = address;
  showResult();
}

function showResult() {
  const [number, round] = location.hash.slice(1).split(".").map(Number);
  const { results } = queries[number - 1] ?? queries[0];
  const result = results[round - 1] ?? results.at(-1);
  if (result === state.result) return;
  const isOtherQuery = result.query !== state.result?.query;
  Object.assign(state, { result, locus: null, limit: ROWS_AT_ONCE, open: new Set() });
  if (isOtherQuery) {
    state.view = { start: 1, end: result.length };
    markCurrentQuery();
    revealQuery(result.query);
    scrollTo(0, 0);
    byId("query-title").textContent = result.title;
    drawRounds(result.query);
  }
  results.forEach((one, index) => byId("round-buttons").children[index]?.setAttribute("aria-pressed", one === result));
  byId("cut").textContent = result.cut ?? "";
  byId("views").hidden = result.loci === 0;
  byId("results").hidden = result.subjects === 0;
  showRows();
}

function drawRounds({ number, results }) {
  const last = results.at(-1);
  byId("rounds").hidden = !last.round;
  if (!last.round) return;
  refill(byId("round-buttons"), results.map(({ round, subjects }) => {
    const count = round.number > 1 ? `${commas(round.newSubjects)} new` : counted(subjects, "subject");
    return button(`Round ${round.number}: ${count}`, () => goTo(`#${number}.${round.number}`));
  }));
  byId("convergence").textContent = last.round.converged
    ? `The search converged in round ${last.round.number}, which included no new subject.`
    : last.subjects === 0 ? `The search ended in round ${last.round.number}, which found nothing.`
    : `The search had not converged after ${counted(last.round.number, "round")}; more may find more.`;
}

function showRows() {
  const { result, locus, view, filters } = state;
  const passing = locus === null ? passingRows(result) : rowsOf(result).loci[locus].filter(passes);
  state.rows = sorted(passing.filter(({ hsps }) => hsps.some((hsp) => overlaps(place(hsp, 0), view))));
  const all = locus === null ? unfilteredCount(result) : rowsOf(result).loci[locus].length;
  const whole = listsLoci() ? counted(all, "locus", "loci") : `${counted(all, search.listsDomains ? "domain" : "subject")}${locus === null ? "" : " at one locus"}`;
  const facts = [
    `${commas(result.length)} ${search.queryUnit}${isZoomed() ? `, zoomed to ${stretch(view)}` : ""}`,
    result.subjects === 0 ? "no hits found"
      : filters.unread !== null ? `the filter "${filters.unread}" is not a number`
      : state.rows.length === all ? whole : `${commas(state.rows.length)} of ${whole}`,
  ];
  if (result.round) facts.unshift(`${queries.length > 1 ? "round" : "Round"} ${result.round.number}`);
  if (queries.length > 1) facts.unshift(`Query ${commas(result.query.number)} of ${commas(queries.length)}`);
  byId("query-facts").textContent = facts.join("; ");
  byId("by-locus").setAttribute("aria-pressed", isByLocus(result));
  byId("by-subject").setAttribute("aria-pressed", !isByLocus(result));
  byId("all-loci").hidden = locus === null;
  byId("save-table").disabled = byId("save-fasta").disabled = filters.unread !== null;
  byId("save-note").textContent = "";
  drawTable();
  drawGraphic();
}

function chooseRows(byLocus) {
  Object.assign(state, { byLocus, locus: null });
  showRows();
  countRows();
}

function start() {
  byId("headings").append(...COLUMNS.map(columnHeading));
  if (search.listsDomains) byId("legend").textContent = "Each family has a colour. At a broken end, a part of the profile is missing.";
  else byId("legend").append(...SCORE_BANDS.map(([, label], band) => html("span", {}, [html("i", { style: `background: var(--band${band})` }), label])));
  document.querySelector("nav").hidden = byId("save-scope").hidden = queries.length < 2;
  byId("only-new").hidden = !queries.some(({ results }) => results.length > 1);
  const clicks = {
    queries: clickQuery,
    "by-locus": () => chooseRows(true),
    "by-subject": () => chooseRows(false),
    "all-loci": leaveLocus,
    "zoom-in": () => moveView(0, 1 / 2),
    "zoom-out": () => moveView(0, 2),
    left: () => moveView(-1 / 2, 1),
    right: () => moveView(1 / 2, 1),
    whole: () => moveView(0, Infinity),
    "save-table": saveTable,
    "save-fasta": saveFasta,
    more: () => {
      const firstNew = state.rows[state.limit];
      state.limit += 4 * ROWS_AT_ONCE;
      showRows();
      lineOf(firstNew).querySelector("button").focus();
    },
  };
  for (const [id, click] of Object.entries(clicks)) byId(id).onclick = click;
  byId("queries").onkeydown = moveInQueries;
  byId("find-query").onkeydown = keyInFinder;
  byId("find-query").oninput = byId("kind-of-query").onchange = listQueries;
  byId("zoom-area").onpointerdown = startDrag;
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("filters").oninput = () => {
    readFilters();
    showRows();
    countRows();
  };
  onhashchange = showResult;
  // A phone's address bar changes the height while the reader scrolls, and that needs no drawing.
  let width = innerWidth;
  onresize = () => {
    if (width !== innerWidth) showRows();
    width = innerWidth;
  };
  readFilters();
  drawQueries();
  showResult();
  countRows();
}

document.title = byId("heading").textContent = `${search.task} against ${search.target}`;
byId("settings").textContent = `karlin ${search.version}; ${counted(search.sequences, search.listsDomains ? "profile" : "sequence")}, ` +
  `${commas(search.letters)} ${search.subjectUnit}; ${search.scheme}`;
byId("command").textContent = search.command;
if (queries.length > 0) start();
else document.querySelector(".columns").replaceChildren(html("main", {}, [html("h2", {}, ["There were no queries."])]));
