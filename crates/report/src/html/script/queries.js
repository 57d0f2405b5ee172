// The list of queries. It is one stop of the Tab key: the arrows move within it, and Enter leads
// to the results.

// Counting pauses after this many milliseconds, so that typing stays smooth with many queries.
const COUNTING_TIME = 30;
let countingTimer;

function drawQueries() {
  refill(byId("queries"), queries.map((query) => {
    const { number, title } = query;
    query.counter = html("span", { class: "count" });
    const parts = [html("span", { class: "number" }, [commas(number)]), html("span", { class: "name" }, [title]), query.counter];
    query.link = html("a", { href: `#${number}`, title, tabindex: -1 }, parts);
    return html("li", {}, [query.link]);
  }));
}

// Gives each query the number of rows that its table has under the filters.
function countRows(first = 0) {
  clearTimeout(countingTimer);
  const deadline = performance.now() + COUNTING_TIME;
  let next = first;
  while (next < queries.length && performance.now() < deadline) {
    const query = queries[next++];
    const count = passingCount(query.results.at(-1));
    if (count === query.count) continue;
    query.count = count;
    query.counter.textContent = commas(count);
    query.link.classList.toggle("quiet", count === 0);
  }
  byId("queries").setAttribute("aria-busy", next < queries.length);
  if (next < queries.length) countingTimer = setTimeout(countRows, 0, next);
  else listQueries();
}

function listQueries() {
  const text = byId("find-query").value.trim().toLowerCase();
  const kinds = byId("kind-of-query");
  const without = queries.filter(({ count }) => count === 0).length;
  const hits = state.filters.areSet ? "hits that pass" : "hits";
  const labels = [["All queries", queries.length], [`With ${hits}`, queries.length - without], [`Without ${hits}`, without]];
  labels.forEach(([label, count], index) => kinds.options[index].text = `${label} (${commas(count)})`);
  for (const { number, title, count, link } of queries) {
    const isOfKind = kinds.value === "all" || (kinds.value === "without") === (count === 0);
    link.parentNode.hidden = !isOfKind || !(text === String(number) || title.toLowerCase().includes(text));
  }
  markCurrentQuery();
}

const listedQueries = () => queries.filter(({ link }) => !link.parentNode.hidden);

function setTabStop(link) {
  byId("queries").querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  link?.setAttribute("tabindex", 0);
}

function markCurrentQuery() {
  const { link } = state.result.query;
  byId("queries").querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  setTabStop(link.parentNode.hidden ? listedQueries()[0]?.link : link);
}

// Unlike `scrollIntoView`, this never moves the page.
function revealQuery({ link }) {
  const [list, { offsetTop, offsetHeight }] = [byId("queries"), link.parentNode];
  list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
}

function moveInQueries(event) {
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
  if (!step) return;
  event.preventDefault();
  const links = listedQueries().map(({ link }) => link);
  const link = links[Math.max(0, Math.min(links.indexOf(event.target) + step, links.length - 1))];
  setTabStop(link);
  link.focus();
}

function clickQuery(event) {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  // In a notebook's frame, following the link would load the notebook.
  event.preventDefault();
  goTo(link.getAttribute("href"));
  byId("query-title").focus();
}

function keyInFinder(event) {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  const listed = listedQueries();
  const first = listed.find(({ number }) => String(number) === event.target.value.trim()) ?? listed[0];
  if (event.key === "Enter") first?.link.click();
  else first?.link.focus();
}
