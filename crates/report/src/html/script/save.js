// Saves the rows that pass the filters, of one query or of all.

const SAVED_COLUMNS = Object.entries({
  id: "Subject", title: "Description", bits: "Score", totalBits: "Total", evalue: "E-value", identity: "Identity",
  queryCover: "Query cover", subjectCover: "Subject cover", length: "Length", start: "Query start", end: "Query end",
  subjectStart: "Subject start", subjectEnd: "Subject end",
  ...(search.hasStrands && { strand: "Strand" }), ...(search.hasFiles && { file: "File" }),
});
const FASTA_LINE = 60;

const savesAll = () => byId("save-scope").value === "all";

// Each result to save, with its rows. Of a query in rounds, that is the last round.
function rowsToSave() {
  if (!savesAll()) return [[state.result, state.rows]];
  return queries.map(({ results }) => [results.at(-1), passingRows(results.at(-1))]);
}

function download(parts, extension, type) {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  const name = savesAll() ? "all_queries" : `query${state.result.query.number}`;
  html("a", { href, download: `${name}.${extension}` }).click();
}

function saveTable() {
  // A leading quotation mark keeps a spreadsheet from running a title as a formula.
  const inert = (text) => text.replace(/[\t\r\n]/g, " ").replace(/^(?=[-=+@"])/, "'");
  const line = (query, cells) => [...(savesAll() ? [query] : []), ...cells]
    .map((cell) => typeof cell === "string" ? inert(cell) : cell).join("\t") + "\n";
  const cell = (row, key) => key === "bits" || key === "totalBits" ? Number(tenths(row[key])) : row[key];
  const lines = rowsToSave().flatMap(([{ id }, rows]) => rows.map((row) => line(id, SAVED_COLUMNS.map(([key]) => cell(row, key)))));
  download([line("Query", SAVED_COLUMNS.map(([, heading]) => heading)), ...lines], "tsv", "text/tab-separated-values");
}

// The aligned part of a subject for each HSP. One that several queries found is written once.
function saveFasta() {
  const records = new Set();
  let lacking = 0;
  for (const [result, rows] of rowsToSave()) {
    readLetters(result);
    for (const { id, title, file, hsps } of rows) {
      for (const { ends: [, [from, to]], letters, evalue } of hsps) {
        if (evalue > state.filters.evalue) continue;
        const words = [`>${id}:${from > to ? "c" : ""}${from}-${to}`, title, file && `[file=${file}]`];
        const header = words.filter(Boolean).join(" ").replace(/[\r\n]/g, " ");
        const lines = letters?.[1].replace(/[-/\\]/g, "").replaceAll("~", "-").match(new RegExp(`.{1,${FASTA_LINE}}`, "g"));
        const record = lines && `${header}\n${lines.join("\n")}\n`;
        if (record) records.add(record);
        else lacking += 1;
      }
    }
  }
  byId("save-note").textContent = lacking === 0 ? ""
    : `${counted(lacking, "alignment")} could not be saved: a larger -num_alignments puts their letters on the page.`;
  download([...records], "fa", "text/plain");
}
