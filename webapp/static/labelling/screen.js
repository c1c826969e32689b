// The screen for labelling and for review: what is on show, and what each key does.

import { offered, same, searched } from "./choices.js";
import { Deck } from "./deck.js";
import { entityEditor } from "./entities.js";
import * as sidebar from "./sidebar.js";
import { el, help, key, option, sentence, statements } from "./view.js";

const HISTORY_PAGE = 50;
const PLACEHOLDERS = { search: "Search all relations", flag: "A comment for the reviewer, then Enter" };
// Gradio may draw the element anew; the cards and the loop that saves answers outlive that.
const decks = new Map();

class LabellingScreen extends HTMLElement {
  historyLength = HISTORY_PAGE;
  #drawn = {};
  #onKey = (event) => this.onKey(event);

  connectedCallback() {
    this.parts = Object.fromEntries(["card", "actions", "progress", "history"].map((name) => [name, el("div", { class: name })]));
    this.input = el("input", { maxlength: 1000, oninput: () => this.act(() => (this.typing.index = 0)) });
    this.#drawn = {};
    this.replaceChildren(
      el("section", { class: "work" }, this.parts.card, this.parts.actions),
      el("aside", {}, this.parts.progress, el("h2", {}, "Your answers"), this.parts.history),
    );
    const [project, review] = [this.getAttribute("project"), this.hasAttribute("review")];
    const listeners = {
      onChange: () => this.draw(),
      isVisible: () => this.checkVisibility(),
      // A relation described a moment ago on another page should reach the card that is waiting.
      mayChange: () => !this.checkVisibility() || performance.now() - this.openedAt < 4000,
    };
    if (!decks.has(review)) decks.set(review, new Deck(project, review, listeners));
    this.deck = Object.assign(decks.get(review), listeners);
    document.addEventListener("keydown", this.#onKey, true);
    this.observer = new ResizeObserver(() => this.onVisibility());
    this.observer.observe(this);
    this.reset();
    this.draw();
  }

  disconnectedCallback() {
    document.removeEventListener("keydown", this.#onKey, true);
    this.observer.disconnect();
  }

  onVisibility() {
    const visible = this.checkVisibility();
    if (visible && !this.wasVisible) {
      this.openedAt = this.shownAt = performance.now();
      this.deck.touch();
      this.deck.refresh();
    }
    this.wasVisible = visible;
  }

  reset(revisiting = null) {
    // `typing` is a search or a flag's comment; `sheet` is the help or the guidelines, shown in the card's place.
    Object.assign(this, { revisiting, reversed: false, ticked: null, typing: null, sheet: null, context: null, editor: null });
  }

  get card() {
    return this.revisiting?.card ?? this.deck.current;
  }

  get choices() {
    const { relations } = this.deck;
    if (this.typing?.purpose === "search") return searched(relations, this.input.value, this.reversed);
    return this.typing ? [] : offered(this.card, relations, this.reversed);
  }

  onKey(event) {
    const elsewhere = event.target.closest?.("input, textarea, select, [contenteditable]") && event.target !== this.input;
    if (elsewhere || !this.checkVisibility() || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "Tab" && !this.typing) this.tabbed = true;
    // Enter and Space belong to a control that was reached with Tab.
    if (this.tabbed && event.target.closest?.("button, a") && (event.key === "Enter" || event.key === " ")) return;
    const action = this.typing ? this.typingKeys()[event.key] : this.actionFor(event.key.toLowerCase(), event.code);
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

  actionFor(name, code = "") {
    const undo = () => (this.deck.undo(), this.reset());
    const always = {
      "?": () => (this.sheet = this.sheet?.help ? null : { help: true }),
      g: () => (this.sheet?.help || !this.sheet ? this.fetchInto("sheet", "guidelines") : (this.sheet = null)),
      escape: () => (this.sheet ? (this.sheet = null) : this.reset()),
      u: undo,
      backspace: undo,
      arrowleft: () => this.step(1),
      arrowright: () => this.step(-1),
    };
    if (always[name] || !this.card || this.sheet || this.editor) return always[name];
    // By position too, for layouts on which digits need Shift.
    const digit = /^\d$/.test(name) ? name : code.match(/^Digit(\d)$/)?.[1];
    const accept = () => (this.ticked ? this.ticked.length && this.answer(this.ticked) : this.hasFavourite && this.pick(this.choices[0]));
    const none = () => this.answer([]);
    const keys = {
      enter: accept,
      " ": accept,
      n: none,
      r: () => (this.reversed = !this.reversed),
      a: () => (this.ticked = this.ticked ? null : [...(this.revisiting?.relations ?? this.card.earlier ?? [])]),
      "/": () => this.startTyping("search"),
      s: () => this.answer([], "skip"),
      c: () => (this.context ? (this.context = null) : this.fetchInto("context", `passages/${this.card.passage}/context`)),
      ...(!this.deck.review && { x: () => this.answer([], "rest"), f: () => this.startTyping("flag") }),
    };
    return keys[name] ?? (digit === "0" ? none : digit && (() => this.pick(this.choices[digit - 1])));
  }

  typingKeys() {
    const { typing } = this;
    const move = (by) => () => (typing.index = Math.max(0, Math.min(typing.index + by, this.choices.length - 1)));
    return {
      Enter: () => (typing.purpose === "flag" ? this.answer([], "flag", this.input.value.toWellFormed()) : this.pick(this.choices[typing.index])),
      Escape: () => (this.typing = null),
      Tab: () => (this.reversed = !this.reversed),
      ArrowDown: move(1),
      ArrowUp: move(-1),
    };
  }

  startTyping(purpose) {
    Object.assign(this.input, { value: "", placeholder: PLACEHOLDERS[purpose] });
    this.typing = { purpose, index: 0 };
  }

  async fetchInto(field, route) {
    const { card } = this;
    const reply = await this.deck.call(route).catch((error) => ({ problem: error.message }));
    if (this.card?.id === card?.id) this.act(() => (this[field] = reply));
  }

  // A plain list of the relations has no first choice to accept.
  get hasFavourite() {
    return Boolean(this.card.suggestions.length || this.card.opinions?.length);
  }

  pick(choice) {
    if (!choice) return;
    const [relation] = choice.relations;
    if (!this.ticked || !relation) return this.answer(choice.relations);
    const others = this.ticked.filter((one) => !same(one, relation));
    this.ticked = others.length < this.ticked.length ? others : [...others, relation];
    if (this.typing) Object.assign(this, { typing: null, reversed: false });
  }

  answer(relations, kind = "answer", comment = null) {
    const durationMs = Math.min(Math.round(performance.now() - this.shownAt), 2 ** 31 - 1);
    this.deck.submit(this.card, kind, relations, durationMs, comment, this.revisiting);
    this.reset();
  }

  step(by) {
    const index = this.deck.history.indexOf(this.revisiting) + by;
    if (index < this.deck.history.length) this.reset(this.deck.history[index]);
  }

  draw() {
    const { deck, card } = this;
    if (card?.id !== this.shownId) Object.assign(this, { shownId: card?.id, shownAt: performance.now() });
    const choices = card ? this.choices : [];
    const unsaved = deck.outbox?.size ?? 0;
    const entries = deck.history.slice(0, this.historyLength);
    const older = () => this.act(() => ((this.historyLength += HISTORY_PAGE), deck.moreHistory && deck.loadHistory()));
    const hasOlder = deck.moreHistory || deck.history.length > entries.length;
    const modes = [this.ticked, this.typing, this.sheet, this.context, this.editor?.textContent, !!this.revisiting];

    if (card && !this.sheet) this.parts.card.dataset.card = card.id;
    else delete this.parts.card.dataset.card;
    this.drawPart("card", [card?.id, card?.version, choices, modes, card ? 0 : deck.reason], () => this.drawMain(card, choices));
    this.drawPart("actions", [this.reversed, !!this.ticked], () => this.drawActions());
    this.drawPart("progress", [deck.labelled, deck.pairs, deck.toReview, unsaved, deck.trouble, deck.refused], () => sidebar.progress(deck, unsaved));
    this.drawPart("history", [entries.map((e) => [e.card.id, e.card.version, e.kind, e.relations]), this.revisiting?.card.id, hasOlder], () =>
      sidebar.history(entries, this.revisiting, (entry) => this.act(() => this.reset(entry)), hasOlder && older),
    );
    if (this.typing) {
      this.input.focus();
      this.querySelector(".option.active")?.scrollIntoView({ block: "nearest" });
    }
  }

  // Redrawing what has not changed would lose a selection or a click.
  drawPart(name, state, children) {
    const signature = JSON.stringify(state);
    if (signature === this.#drawn[name]) return;
    this.#drawn[name] = signature;
    const nodes = children().flat().filter(Boolean);
    // A box that is being typed in stays in place, so that typing, also through an input method, is not interrupted.
    const part = this.parts[name];
    const at = nodes.findIndex((node) => node.parentNode === part);
    if (at < 0) return part.replaceChildren(...nodes);
    [...part.childNodes].filter((node) => node !== nodes[at]).forEach((node) => node.remove());
    nodes[at].before(...nodes.slice(0, at));
    nodes[at].after(...nodes.slice(at + 1));
  }

  drawMain(card, choices) {
    if (this.sheet?.help) return [help()];
    if (this.sheet) return [el("p", { class: "guidelines" }, this.sheet.problem ?? (this.sheet.text || "No guidelines yet. An admin can write them on the Team page."))];
    if (!card) return [el("div", { class: "waiting" }, el("p", {}, this.deck.reason ?? "Fetching cards…"))];
    const notice = (...parts) => el("p", { class: "notice" }, ...parts);
    const neighbours = (side) => (this.context?.[side] ?? []).map((text) => el("p", { class: "neighbour", dir: "auto" }, text));
    const text = sentence(card);
    text.addEventListener("mouseup", (event) => {
      if (this.deck.review) return;
      const editor = entityEditor(event, card, this.deck, () => this.act(() => this.reset()));
      this.act(() => Object.assign(this, { editor, typing: null }));
      editor?.querySelector("input").focus();
    });
    return [
      this.revisiting && notice("An earlier card. A new answer replaces yours; ", key("Esc"), " goes back."),
      !this.revisiting && card.earlier && notice("Reopened, because the relations have changed since this answer:", statements(card, card.earlier)),
      card.flags?.map(({ by, comment }) => notice(`Flagged by ${by}`, comment && `: ${comment}`)),
      neighbours("before"),
      text,
      neighbours("after"),
      this.context && !this.context.before?.length && !this.context.after?.length && notice(this.context.problem ?? "This sentence came without neighbours."),
      this.editor,
      card.unreadable && el("p", { class: "hint" }, "This project's profile can't read this script, so its suggestions are poor. An admin can change it on the Models page."),
      card.blind && el("p", { class: "hint" }, "This card comes without suggestions, to see how much they lead."),
      this.ticked && notice("Tick every relation, then ", key("Enter"), this.ticked.length ? statements(card, this.ticked) : []),
      this.typing && this.input,
      el("div", { class: "options" }, choices.length ? this.drawOptions(card, choices) : el("p", { class: "hint" }, this.whyNoChoices())),
    ];
  }

  whyNoChoices() {
    if (!this.typing) return "Suggestions are on their way…";
    return this.typing.purpose === "search" ? "No relation matches. You can add one on the Relations page." : "The card goes to a reviewer.";
  }

  drawOptions(card, choices) {
    return choices.map((choice, index) => {
      const active = this.typing ? index === this.typing.index : index === 0 && !this.ticked && this.hasFavourite;
      return option(card, choice, {
        shortcut: this.typing ? (active ? "↵" : "·") : index + 1,
        active,
        ticked: this.ticked?.some((one) => choice.relations.some((other) => same(one, other))),
        onPick: () => this.act(() => this.pick(choice)),
      });
    });
  }

  drawActions() {
    const labelling = !this.deck.review;
    const actions = [
      ["N", "No relation"],
      labelling && ["X", "None left here"],
      ["R", "Reverse", this.reversed],
      ["A", "Several", !!this.ticked],
      ["/", "Search"],
      ["S", "Skip"],
      labelling && ["F", "Flag"],
      ["U", "Undo"],
      ["?", "Help"],
    ];
    return actions.filter(Boolean).map(([name, label, pressed]) => {
      const onclick = () => this.act(this.actionFor(name.toLowerCase()) || (() => {}));
      return el("button", { onclick, "aria-pressed": pressed == null ? null : String(pressed) }, key(name), label);
    });
  }
}

customElements.define("relmark-screen", LabellingScreen);
