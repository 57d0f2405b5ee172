// The diagram of a protein's domains: a box for each on a line that stands for the protein.

const DOMAIN_HEIGHT = 22;
const DOMAIN_LANE = DOMAIN_HEIGHT + LABEL_HEIGHT + 6;
const DOMAIN_CORNER = 8;
const DOMAIN_TOOTH = 4;
// An end is drawn broken where more than this share of the profile is missing there.
const MISSING_SHARE = 0.1;

// A family has the same colour in every protein. Steps of the golden angle keep neighbours apart.
const familyColour = ({ subject }) => `hsl(${Math.round(subject.oid * 137.508 + 205) % 360} 62% 74%)`;

const letterCount = ({ start, end }) => end - start + 1;

// Whether a row lies in letters that the other one's alignments insert.
function isNested(inner, outer) {
  const inserted = outer.hsps.reduce((sum, hsp) => sum + hsp.columns - letterCount(place(hsp, 1)), 0);
  const step = search.hasStrands ? 3 : 1;
  return outer.start < inner.start && inner.end < outer.end && 2 * step * inserted >= letterCount(inner);
}

function hides(a, b) {
  const shared = Math.min(a.end, b.end) - Math.max(a.start, b.start) + 1;
  return 2 * shared > Math.min(letterCount(a), letterCount(b)) && !isNested(a, b) && !isNested(b, a);
}

function domainOutline(row, from, to, y) {
  const missing = [row.subjectStart - 1, row.length - row.subjectEnd].map((count) => count > MISSING_SHARE * row.length);
  if (row.strand === "minus") missing.reverse();
  const radius = Math.min(DOMAIN_CORNER, (to - from) / 2);
  // The right end is drawn downward with a sign of 1, and the left one upward with -1.
  const end = (x, first, sign, isBroken) => {
    const at = (share) => first + sign * share * DOMAIN_HEIGHT;
    const inner = x - sign * (isBroken ? Math.min(DOMAIN_TOOTH, radius) : radius);
    return isBroken ? [0, 1, 2, 3, 4, 5, 6].map((step) => `L${step % 2 ? inner : x} ${at(step / 6)}`).join("")
      : `L${inner} ${at(0)}Q${x} ${at(0)} ${x} ${at(0.35)}L${x} ${at(0.65)}Q${x} ${at(1)} ${inner} ${at(1)}`;
  };
  return `M${(from + to) / 2} ${y}${end(to, y, 1, missing[1])}${end(from, y + DOMAIN_HEIGHT, -1, missing[0])}Z`;
}

// The best domains lie on the first line, and each that would hide one goes to a further line.
function domains(rows, x, width) {
  const drawn = [...rows].sort((a, b) => b.bits - a.bits).slice(0, MOST_ARROWS);
  const lines = [];
  for (const row of drawn) {
    const free = lines.find((line) => !line.some((other) => hides(row, other)));
    if (free) free.push(row);
    else lines.push([row]);
  }
  const shapes = lines.flatMap((line, index) => {
    const y = index * DOMAIN_LANE + LABEL_HEIGHT + 2;
    const middle = y + DOMAIN_HEIGHT / 2;
    let labelsEnd = 0;
    // In this order a nested domain is drawn after the one around it, and so on top.
    const boxes = line.sort((a, b) => a.start - b.start).map((row) => {
      const [from, to] = [x(row.start - 1), x(row.end)];
      const parts = [svg("path", { class: "domain", d: domainOutline(row, from, to, y), style: `fill: ${familyColour(row)}` })];
      const label = row.strand === "minus" ? `\u2190 ${row.id}` : row.id;
      const needed = LABEL_LETTER_WIDTH * label.length + 6;
      const centre = Math.max(needed / 2, Math.min((from + to) / 2, width - needed / 2));
      const fits = needed <= to - from && !line.some((other) => isNested(other, row));
      if (fits) parts.push(svg("text", { class: "inside", x: centre, y: middle + 4, "text-anchor": "middle" }, [label]));
      else if (centre - needed / 2 >= labelsEnd) {
        parts.push(svg("text", { class: "label", x: centre, y: y - 4, "text-anchor": "middle" }, [label]));
        labelsEnd = centre + needed / 2;
      }
      const figure = figureOf(row, { x: from, y: y - 2, width: to - from, height: DOMAIN_HEIGHT + 4 }, parts);
      figure.classList.toggle("weak", isWeak(row));
      return figure;
    });
    return [svg("line", { x1: 0, x2: width, y1: middle, y2: middle, "stroke-width": index ? 1 : 4 }), ...boxes];
  });
  return [shapes, lines.length * DOMAIN_LANE, drawn.length];
}
