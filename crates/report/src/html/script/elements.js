// Makes elements and spells numbers. Text from the search enters the page only through text nodes
// and attributes, never as markup.

const SCORE_BANDS = [[0, "under 40"], [40, "40 to 50"], [50, "50 to 80"], [80, "80 to 200"], [200, "200 and over"]];
const SVG = "http://www.w3.org/2000/svg";

const byId = (id) => document.getElementById(id);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) element.append(child);
  return element;
}
const html = (tag, attributes = {}, children = []) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, children = []) => build(document.createElementNS(SVG, tag), attributes, children);
const button = (label, onclick) => Object.assign(html("button", { class: "plain", type: "button" }, [label]), { onclick });

// Unlike `replaceChildren`, this takes a list of any length.
function refill(element, children) {
  element.replaceChildren(build(document.createDocumentFragment(), {}, children));
}

const commas = new Intl.NumberFormat("en").format;
const counted = (number, one, several = `${one}s`) => `${commas(number)} ${number === 1 ? one : several}`;
const percent = (number) => `${(number < 100 ? Math.min(number, 99.9) : number).toFixed(1)}%`;
const stretch = ({ start, end }) => `${commas(start)}\u2013${commas(end)}`;
const colour = (bits) => `var(--band${SCORE_BANDS.findLastIndex(([least]) => Math.max(bits, 0) >= least)})`;
const paint = (bits) => `fill: ${colour(bits)}; stroke: ${colour(bits)}`;
