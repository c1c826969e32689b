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

// Offsets count code points, and the two mentions may nest or overlap.
export function sentence({ text, head, tail }) {
  const characters = [...text];
  const cuts = [...new Set([0, head.start, head.end, tail.start, tail.end, characters.length])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const piece = characters.slice(start, end).join("");
    const within = Object.entries({ head, tail }).filter(([, mention]) => mention.start <= start && end <= mention.end);
    if (!within.length) return piece;
    const type = within.find(([, mention]) => mention.end === end)?.[1].type;
    return el("mark", { class: within.map(([role]) => role).join(" "), "data-type": type }, piece);
  });
  return el("p", { class: "sentence", dir: "auto" }, pieces);
}

export function statement(card, { id, name, reversed, symmetric }) {
  if (id === null) return el("span", { class: "statement" }, el("b", {}, "No relation"));
  const mentions = ["head", "tail"].map((role) => el("mark", { class: role }, card[role].text));
  const [from, to] = reversed ? mentions.reverse() : mentions;
  return el("span", { class: "statement" }, from, symmetric ? " ← " : " — ", el("b", {}, name), " → ", to);
}

export function option(card, choice, { shortcut, active, ticked, onPick }) {
  const percent = Math.round(100 * choice.probability);
  return el(
    "button",
    { class: `option${active ? " active" : ""}`, "aria-pressed": ticked == null ? null : String(ticked), onclick: onPick },
    key(ticked ? "✓" : shortcut),
    el("span", { class: "says" }, statement(card, choice), el("span", { class: "description" }, choice.description)),
    choice.source &&
      el("span", { class: "evidence" }, el("b", {}, percent ? `${percent}%` : "<1%"), el("span", { class: "source" }, choice.source)),
  );
}

export function historyEntry({ card, kind, relations }, open, onOpen) {
  const pair = `${card.head.text} · ${card.tail.text}`;
  const said = relations.length
    ? relations.map((relation) => statement(card, relation))
    : el("span", { class: "statement quiet" }, el("b", {}, kind === "skip" ? "Skipped" : "No relation"), ` ${pair}`);
  return el("li", {}, el("button", { "aria-current": open ? "true" : null, title: card.text, onclick: onOpen }, said));
}

export const SHORTCUTS = [
  ["Enter", "Accept the first suggestion (Space does too)"],
  ["1 – 5", "Pick that suggestion"],
  ["N", "No relation (0 does too)"],
  ["R", "Reverse the direction of the suggestions"],
  ["A", "Add several relations: tick them by number or search, then Enter"],
  ["/", "Search all relations; Tab reverses the direction"],
  ["S", "Skip: the card goes to someone else"],
  ["U", "Undo the last answer (Backspace does too)"],
  ["← →", "Step through your earlier answers, to change one"],
  ["Esc", "Close, or go back to the next card"],
  ["?", "This help"],
];

export const help = () =>
  el("dl", { class: "help" }, SHORTCUTS.flatMap(([name, action]) => [el("dt", {}, key(name)), el("dd", {}, action)]));
