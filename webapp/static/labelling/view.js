// Drawing. Text only ever becomes text nodes.

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const key = (name) => el("kbd", {}, name);

// Offsets count code points, and mentions may nest or overlap.
export function sentence({ text, head, tail, entities }) {
  const characters = [...text];
  const edges = [head, tail, ...entities].flatMap((mention) => [mention.start, mention.end]);
  const cuts = [...new Set([0, ...edges, characters.length])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const piece = characters.slice(start, end).join("");
    const covers = (mention) => mention.start <= start && end <= mention.end;
    const innermost = entities.filter(covers).sort((a, b) => a.end - a.start - (b.end - b.start))[0];
    const within = Object.entries({ head, tail }).filter(([, mention]) => covers(mention));
    if (!within.length) return innermost ? el("span", { class: "other", "data-entity": innermost.index, title: innermost.type }, piece) : piece;
    const type = within.find(([, mention]) => mention.end === end)?.[1].type;
    return el("mark", { class: within.map(([role]) => role).join(" "), "data-type": type, "data-entity": innermost?.index }, piece);
  });
  return el("p", { class: "sentence", dir: "auto" }, pieces);
}

function statement(card, { name, reversed, symmetric }) {
  const mentions = ["head", "tail"].map((role) => el("mark", { class: role }, card[role].text));
  const [from, to] = reversed ? mentions.reverse() : mentions;
  return el("span", { class: "statement" }, from, symmetric ? " ← " : " — ", el("b", {}, name), " → ", to);
}

export const statements = (card, relations) =>
  relations.length ? relations.map((relation) => statement(card, relation)) : [el("span", { class: "statement" }, el("b", {}, "No relation"))];

export function option(card, { relations, description, figure, source }, { shortcut, active, ticked, onPick }) {
  return el(
    "button",
    { class: `option${active ? " active" : ""}`, "aria-pressed": ticked == null ? null : String(ticked), onclick: onPick },
    key(ticked ? "✓" : shortcut),
    el("span", { class: "says" }, statements(card, relations), el("span", { class: "description" }, description)),
    source && el("span", { class: "evidence" }, el("b", {}, figure), el("span", { class: "source" }, source)),
  );
}

export function historyEntry({ card, kind, relations }, open, onOpen) {
  const verdict = { skip: "Skipped", flag: "Flagged", answer: "No relation" }[kind];
  const said = relations.length
    ? statements(card, relations)
    : el("span", { class: "statement quiet" }, el("b", {}, verdict), ` ${card.head.text} · ${card.tail.text}`);
  return el("li", {}, el("button", { "aria-current": open ? "true" : null, title: card.text, onclick: onOpen }, said));
}

const SHORTCUTS = [
  ["Enter", "Accept the first suggestion (Space does too)"],
  ["1 – 9", "Pick that suggestion"],
  ["N", "No relation (0 does too)"],
  ["X", "No relation here, nor for any other open pair of this sentence"],
  ["R", "Reverse the direction of the suggestions"],
  ["A", "Add several relations: tick them by number or search, then Enter"],
  ["/", "Search all relations; Tab reverses the direction"],
  ["S", "Skip: the card goes to someone else"],
  ["F", "Flag the card for a reviewer, with a comment"],
  ["U", "Undo the last answer (Backspace does too)"],
  ["← →", "Step through your earlier answers, to change one"],
  ["C", "Show the neighbouring sentences"],
  ["G", "Show the project's guidelines"],
  ["Mouse", "Select text to add or resize an entity; click one to retype or delete it"],
  ["Esc", "Close, or go back to the next card"],
];

export const help = () =>
  el("dl", { class: "help" }, SHORTCUTS.flatMap(([name, action]) => [el("dt", {}, key(name)), el("dd", {}, action)]));
