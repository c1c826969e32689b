// The labelling screen: what is on show, and what each key does.

import { Deck } from "./deck.js";
import { el, help, historyEntry, key, option, sentence, statement } from "./view.js";

const NO_RELATION = { id: null, reversed: false, description: "The sentence states none of the relations for this pair." };
const HISTORY_PAGE = 50;
// Gradio may draw the element anew; the cards and the loop that saves answers outlive that.
const decks = new Map();

class LabellingScreen extends HTMLElement {
  revisiting = null;
  reversed = false;
  ticked = null;
  search = null;
  helping = false;
  historyLength = HISTORY_PAGE;
  #drawn = {};
  #onKey = (event) => this.onKey(event);

  connectedCallback() {
    this.parts = Object.fromEntries(["card", "actions", "progress", "history"].map((name) => [name, el("div", { class: name })]));
    this.input = el("input", { type: "search", placeholder: "Search all relations", oninput: () => this.startSearch() });
    this.#drawn = {};
    this.replaceChildren(
      el("section", { class: "work" }, this.parts.card, this.parts.actions),
      el("aside", {}, this.parts.progress, el("h2", {}, "Your answers"), this.parts.history),
    );
    const project = this.getAttribute("project");
    const listeners = { onChange: () => this.draw(), mayChange: () => !this.checkVisibility() || this.justOpened() };
    if (!decks.has(project)) decks.set(project, new Deck(project, listeners));
    this.deck = Object.assign(decks.get(project), listeners);
    document.addEventListener("keydown", this.#onKey, true);
    this.observer = new ResizeObserver(() => this.onVisibility());
    this.observer.observe(this);
    this.draw();
  }

  disconnectedCallback() {
    document.removeEventListener("keydown", this.#onKey, true);
    this.observer.disconnect();
  }

  onVisibility() {
    const visible = this.checkVisibility();
    if (visible && !this.wasVisible) this.openedAt = this.shownAt = performance.now();
    this.wasVisible = visible;
    this.deck.touch();
  }

  // A relation described a moment ago on another page should reach the card that is waiting.
  justOpened() {
    return performance.now() - this.openedAt < 4000;
  }

  get card() {
    return this.revisiting?.card ?? this.deck.current;
  }

  get choices() {
    const relations = new Map(this.deck.relations.map((relation) => [relation.id, relation]));
    if (this.search) {
      const words = this.input.value.toLowerCase().split(/\s+/);
      const has = (text) => words.every((word) => text.toLowerCase().includes(word));
      const all = this.deck.relations;
      const found = new Set([
        ...all.filter((r) => r.name.toLowerCase() === words.join(" ")),
        ...all.filter((r) => has(r.name)),
        ...all.filter((r) => has(`${r.name} ${r.description}`)),
      ]);
      return [...found].map((relation) => ({ ...relation, reversed: this.reversed && !relation.symmetric }));
    }
    return this.card.suggestions.flatMap((suggestion) => {
      if (suggestion.id === null) return { ...suggestion, ...NO_RELATION };
      const relation = relations.get(suggestion.id);
      if (!relation) return [];
      // The probability was for the other direction.
      const turned = this.reversed && !relation.symmetric;
      return { ...suggestion, ...relation, ...(turned && { reversed: !suggestion.reversed, source: null }) };
    });
  }

  onKey(event) {
    const typing = event.target.closest?.("input, textarea, select, [contenteditable]") && event.target !== this.input;
    if (typing || !this.checkVisibility() || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    // Enter and Space belong to a control that was reached with Tab.
    const onControl = event.target.closest?.("button, a") && this.tabbed;
    if (event.key === "Tab" && !this.search) this.tabbed = true;
    if (onControl && (event.key === "Enter" || event.key === " ")) return;
    const action = this.search ? this.searchKeys()[event.key] : this.cardAction(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    this.tabbed = false;
    // A key that is held down must not answer cards that nobody has read.
    if (!event.repeat || event.key.startsWith("Arrow")) this.act(action);
  }

  act(action) {
    this.openedAt = -Infinity;
    this.deck.touch();
    action();
    this.draw();
  }

  cardAction(event) {
    const name = event.key.toLowerCase();
    const undo = () => this.undo();
    const always = {
      "?": () => (this.helping = !this.helping),
      escape: () => this.reset(),
      u: undo,
      backspace: undo,
      arrowleft: () => this.step(1),
      arrowright: () => this.step(-1),
    };
    if (always[name] || !this.card) return always[name];
    // By position too, for layouts on which digits need Shift.
    const digit = /^\d$/.test(name) ? name : event.code.match(/^Digit(\d)$/)?.[1];
    const accept = () => (this.ticked ? this.ticked.length && this.answer(this.ticked) : this.pick(this.choices[0]));
    const none = () => this.answer([]);
    const keys = {
      enter: accept,
      " ": accept,
      n: none,
      r: () => (this.reversed = !this.reversed),
      a: () => (this.ticked = this.ticked ? null : [...(this.revisiting?.relations ?? [])]),
      "/": () => this.startSearch(),
      s: () => this.answer([], "skip"),
    };
    return keys[name] ?? (digit === "0" ? none : digit && (() => this.pick(this.choices[digit - 1])));
  }

  searchKeys() {
    const move = (by) => () => (this.search.index = Math.max(0, Math.min(this.search.index + by, this.choices.length - 1)));
    return {
      Enter: () => this.pick(this.choices[this.search.index]),
      Escape: () => (this.search = null),
      Tab: () => (this.reversed = !this.reversed),
      ArrowDown: move(1),
      ArrowUp: move(-1),
    };
  }

  startSearch() {
    if (!this.search) this.input.value = "";
    this.search = { index: 0 };
    this.draw();
  }

  pick(choice) {
    if (!choice) return;
    if (choice.id === null) return this.answer([]);
    if (!this.ticked) return this.answer([choice]);
    const others = this.ticked.filter((one) => !same(one, choice));
    this.ticked = others.length < this.ticked.length ? others : [...others, choice];
    if (this.search) Object.assign(this, { search: null, reversed: false });
  }

  answer(choices, kind = "answer") {
    const relations = choices.map(({ id, name, reversed, symmetric }) => ({ id, name, reversed, symmetric }));
    this.deck.submit(this.card, kind, relations, Math.min(Math.round(performance.now() - this.shownAt), 2 ** 31 - 1));
    this.reset();
  }

  undo() {
    this.deck.undo();
    this.reset();
  }

  step(by) {
    const index = this.deck.history.indexOf(this.revisiting) + by;
    if (index < this.deck.history.length) this.reset(this.deck.history[index]);
  }

  reset(revisiting = null) {
    Object.assign(this, { revisiting, reversed: false, ticked: null, search: null, helping: false });
  }

  draw() {
    const { deck, card } = this;
    if (card?.id !== this.shownId) Object.assign(this, { shownId: card?.id, shownAt: performance.now() });
    const choices = card ? this.choices : [];
    const unsaved = deck.outbox?.size ?? 0;
    const history = deck.history.slice(0, this.historyLength);
    this.drawPart("card", [card?.id, choices, this.ticked, this.search, this.helping, !!this.revisiting, card ? 0 : deck.reason], () =>
      this.helping ? [help()] : card ? this.drawCard(card, choices) : [this.drawEmpty()],
    );
    this.drawPart("actions", [this.reversed, !!this.ticked], () => this.drawActions());
    this.drawPart("progress", [deck.labelled, deck.pairs, unsaved, deck.trouble, deck.refused], () => this.drawProgress(unsaved));
    const said = history.map((entry) => [entry.card.id, entry.kind, entry.relations]);
    this.drawPart("history", [said, this.revisiting?.card.id, deck.moreHistory], () => this.drawHistory(history));
    if (this.search) {
      this.input.focus();
      this.querySelector(".option.active")?.scrollIntoView({ block: "nearest" });
    }
  }

  // Redrawing what has not changed would lose a selection or a click.
  drawPart(name, state, children) {
    const signature = JSON.stringify(state);
    if (signature === this.#drawn[name]) return;
    this.#drawn[name] = signature;
    const nodes = children().filter(Boolean);
    // The search box stays in place, so that typing, also through an input method, is not interrupted.
    const part = this.parts[name];
    const at = nodes.indexOf(this.input);
    if (at < 0 || this.input.parentNode !== part) return part.replaceChildren(...nodes);
    [...part.childNodes].filter((node) => node !== this.input).forEach((node) => node.remove());
    this.input.before(...nodes.slice(0, at));
    this.input.after(...nodes.slice(at + 1));
  }

  drawCard(card, choices) {
    this.parts.card.dataset.card = card.id;
    const options = choices.map((choice, index) => {
      const active = this.search ? index === this.search.index : index === 0 && !this.ticked;
      return option(card, choice, {
        shortcut: this.search ? (active ? "↵" : "·") : index + 1,
        active,
        ticked: this.ticked?.some((one) => same(one, choice)),
        onPick: () => this.act(() => this.pick(choice)),
      });
    });
    return [
      this.revisiting && el("p", { class: "notice" }, "An earlier card. A new answer replaces yours; ", key("Esc"), " goes back."),
      sentence(card),
      this.ticked && el("p", { class: "notice" }, "Tick every relation, then ", key("Enter"), this.ticked.map((one) => statement(card, one))),
      this.search && this.input,
      el("div", { class: "options" }, options.length ? options : el("p", { class: "hint" }, this.search ? "No relation matches. You can add one on the Relations page." : "No suggestions for this card. Press / to search.")),
    ];
  }

  drawEmpty() {
    delete this.parts.card.dataset.card;
    return el("div", { class: "waiting" }, el("p", {}, this.deck.reason ?? "Fetching cards…"));
  }

  drawActions() {
    const actions = [
      ["N", "No relation"],
      ["R", "Reverse", this.reversed],
      ["A", "Several", !!this.ticked],
      ["/", "Search"],
      ["S", "Skip"],
      ["U", "Undo"],
      ["?", "Help"],
    ];
    return actions.map(([name, label, pressed]) => {
      const onclick = () => this.act(this.cardAction({ key: name, code: "" }) || (() => {}));
      return el("button", { onclick, "aria-pressed": pressed == null ? null : String(pressed) }, key(name), label);
    });
  }

  drawProgress(unsaved) {
    const { labelled, pairs, trouble, refused } = this.deck;
    return [
      el("p", {}, el("b", {}, labelled.toLocaleString()), ` of ${pairs.toLocaleString()} pairs labelled`),
      el("progress", { max: pairs || 1, value: labelled }),
      el("p", { class: `saving${unsaved && trouble ? " stuck" : ""}` }, unsaved ? `${unsaved} unsaved, kept in this browser` : "All answers saved"),
      trouble && el("p", { class: "problem", role: "alert" }, trouble.message),
      refused.length && el("p", { class: "problem", role: "alert" }, `${refused.length} not accepted: ${refused.at(-1)}`),
    ];
  }

  drawHistory(history) {
    if (!history.length) return [el("p", { class: "hint" }, "They appear here. Click one to change it.")];
    const entries = history.map((entry) => historyEntry(entry, entry === this.revisiting, () => this.act(() => this.reset(entry))));
    const older = () => {
      this.historyLength += HISTORY_PAGE;
      if (this.deck.moreHistory) this.deck.loadHistory();
    };
    const hasOlder = this.deck.moreHistory || this.deck.history.length > history.length;
    return [el("ol", {}, entries), hasOlder && el("button", { class: "plain", onclick: () => this.act(older) }, "Show older")];
  }
}

const same = (one, other) => one.id === other.id && one.reversed === other.reversed;

customElements.define("relmark-screen", LabellingScreen);
