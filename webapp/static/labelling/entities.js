// The bar that adds, resizes, retypes or deletes an entity.

import { el } from "./view.js";

// The selected part of the sentence without the space around it, in code points.
function selectedSpan(sentence) {
  const selection = getSelection();
  const range = selection.rangeCount ? selection.getRangeAt(0) : null;
  if (!range || !sentence.contains(range.commonAncestorContainer) || !range.toString().trim()) return null;
  const before = new Range();
  before.setStart(sentence, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const text = range.toString();
  const start = [...before.toString()].length + text.length - text.trimStart().length;
  return { start, end: start + [...text.trim()].length, text: text.trim() };
}

// For a release of the mouse in the sentence: an editor, or nothing if no text was selected and no entity clicked.
export function entityEditor(event, card, deck, close) {
  const selected = selectedSpan(event.currentTarget);
  const clicked = card.entities.find((entity) => String(entity.index) === event.target.dataset?.entity);
  if (!selected && !clicked) return null;
  const overlapping = selected ? card.entities.filter((entity) => entity.start < selected.end && selected.start < entity.end) : [];
  const known = new Set(deck.cards.flatMap((other) => other.entities.map((entity) => entity.type)).filter(Boolean));
  const type = el("input", { "aria-label": "Entity type", placeholder: "type", list: "entity-types", value: (selected ? overlapping[0] : clicked)?.type });
  const problem = el("p", { class: "problem", role: "alert", hidden: "" });

  const action = (label, index, mention) => {
    let confirmed = false;
    const onclick = async ({ target }) => {
      try {
        const question = await deck.editEntity(card, { index, span: mention && [mention.start, mention.end], type: type.value, confirmed });
        if (!question) return close();
        [confirmed, target.textContent, problem.textContent] = [true, `${label} anyway`, question];
      } catch (error) {
        problem.textContent = error.message;
      }
      problem.hidden = false;
    };
    return el("button", { onclick }, label);
  };
  const actions = selected
    ? [action("Add entity", null, selected), ...overlapping.map((entity) => action(`Resize “${entity.text}”`, entity.index, selected))]
    : [action("Save type", clicked.index, clicked), action("Delete", clicked.index, null)];
  type.addEventListener("keydown", (pressed) => ({ Enter: () => actions[0].click(), Escape: close })[pressed.key]?.());
  const types = el("datalist", { id: "entity-types" }, [...known].map((value) => el("option", { value })));
  return el("div", { class: "entity-editor" }, el("b", {}, (selected ?? clicked).text), type, types, actions, el("button", { onclick: close }, "Cancel"), problem);
}
