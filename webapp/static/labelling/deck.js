// The cards in hand, and the one loop that talks to the server: answers out, then fresh cards in.

import { Outbox, randomKey } from "./outbox.js";

const TIMEOUT_MS = 10000;
const REFRESH_MS = 1500;
const IDLE_AFTER_MS = 120000;
const PACE_WINDOW_MS = 2000;

export class Deck {
  cards = [];
  history = [];
  relations = [];
  pairs = 0;
  labelled = 0;
  reason = null;
  trouble = null;
  refused = [];
  outbox = null;
  moreHistory = false;
  #undoable = [];
  #answeredAt = [];
  #answeredMeanwhile = new Set();
  #revision = null;
  #activeAt = performance.now();
  #wake = () => {};
  #woken = false;

  // `mayChange` says whether the card on show may be given new suggestions.
  constructor(project, { onChange, mayChange }) {
    this.address = `api/projects/${encodeURIComponent(project)}/screen`;
    this.screen = sessionStorage.getItem("relmark-screen") ?? randomKey();
    // Kept only across a reload, because a duplicated tab would inherit it and share the cards.
    sessionStorage.removeItem("relmark-screen");
    addEventListener("pagehide", () => sessionStorage.setItem("relmark-screen", this.screen));
    Object.assign(this, { onChange, mayChange });
    this.#run();
  }

  get current() {
    return this.cards[0];
  }

  submit(card, kind, relations, durationMs) {
    const previous = this.history.find((entry) => entry.card.id === card.id);
    this.#record(card, kind, relations, durationMs);
    this.#undoable.push({ card, previous });
    this.#answeredAt.push(performance.now());
  }

  undo() {
    const last = this.#undoable.pop() ?? (this.history[0] && { card: this.history[0].card });
    if (!last) return;
    const { card, previous } = last;
    if (previous) this.#record(card, previous.kind, previous.relations, null);
    else this.#record(card, "undo", [], null);
  }

  #record(card, kind, relations, durationMs) {
    this.outbox.add({
      card: card.id,
      kind,
      relations: relations.map((relation) => [relation.id, relation.reversed]),
      duration_ms: durationMs,
      suggested: card.suggestions.map((s) => [s.id, s.reversed, s.probability, s.source]),
    });
    this.history = this.history.filter((entry) => entry.card.id !== card.id);
    this.cards = this.cards.filter((other) => other.id !== card.id);
    if (kind === "undo") {
      this.cards.unshift(card);
    } else {
      this.history.unshift({ card, kind, relations });
      this.#answeredMeanwhile.add(card.id);
    }
    this.#woken = true;
    this.touch();
    this.#wake();
  }

  touch() {
    if (performance.now() - this.#activeAt > IDLE_AFTER_MS) this.#wake();
    this.#activeAt = performance.now();
  }

  async loadHistory() {
    const oldest = this.history.findLast((entry) => entry.label_id)?.label_id;
    const { entries } = await this.#call(oldest ? `history?before=${oldest}` : "history");
    const known = new Set([...this.history.map((entry) => entry.card.id), ...this.cards.map((card) => card.id)]);
    this.history.push(...entries.filter((entry) => !known.has(entry.card.id)));
    this.moreHistory = entries.length >= 50;
    this.onChange();
  }

  async #run() {
    let hasHistory = false;
    for (;;) {
      this.#woken = false;
      try {
        // An idle screen lets its leases run out, so that others get the cards.
        const idle = performance.now() - this.#activeAt > IDLE_AFTER_MS && this.current;
        await this.#flush();
        if (!idle) await this.#deal();
        if (!hasHistory) {
          await this.#flush();
          await this.loadHistory();
          hasHistory = true;
        }
        this.trouble = null;
      } catch (error) {
        if (error instanceof Error) reportError(error);
        this.trouble = { message: error.message };
      }
      this.onChange();
      if (this.#woken && !this.trouble) continue;
      await new Promise((resolve) => {
        this.#wake = this.trouble ? () => {} : resolve;
        setTimeout(resolve, this.current && !this.trouble ? REFRESH_MS : 500);
      });
    }
  }

  async #flush() {
    if (!this.outbox?.size) return;
    const { refused } = await this.outbox.flush((body) => this.#call("answers", body));
    this.refused.push(...refused);
    this.onChange();
  }

  async #deal() {
    this.#answeredAt = this.#answeredAt.filter((time) => time > performance.now() - PACE_WINDOW_MS);
    const pace = this.#answeredAt.length;
    // Keep what may be reached before the reply, and the rest of its sentence. Trade the others for better ones.
    let count = Math.min(3 + pace, 200);
    while (count < 300 && this.cards[count] && this.cards[count].passage === this.cards[count - 1].passage) count += 1;
    const kept = this.cards.slice(0, count).map((card) => card.id);
    const unsent = this.outbox?.entries().map((entry) => entry.card).slice(0, 200) ?? [];
    // Enough to work on through a dropped connection, without hoarding the end of a project.
    const spare = this.outbox ? Math.min(40, Math.ceil((this.pairs - this.labelled) / 3)) : 10;
    this.#answeredMeanwhile.clear();
    const hand = await this.#call("deal", { screen: this.screen, keep: [...kept, ...unsent], limit: Math.max(spare, 1) + pace });
    if (!this.outbox) this.#woken = true;
    this.outbox ??= new Outbox(hand.outbox);
    if (hand.outbox !== this.outbox.name) throw { message: "Someone else has logged in. Reload the page." };

    const done = new Set([...this.#answeredMeanwhile, ...unsent, ...this.outbox.entries().map((entry) => entry.card)]);
    const fresh = new Map(hand.cards.filter((card) => !done.has(card.id)).map((card) => [card.id, card]));
    const [shown, ...behind] = this.cards;
    const cards = [];
    if (shown) {
      // Suggestions must not change under a finger that is about to press their number.
      const renewed = hand.revision !== this.#revision && this.mayChange() ? fresh.get(shown.id) : null;
      cards.push(renewed?.suggestions.length ? renewed : shown);
      fresh.delete(shown.id);
    }
    for (const card of behind.filter((card) => kept.includes(card.id) && fresh.has(card.id))) {
      cards.push(fresh.get(card.id).suggestions.length ? fresh.get(card.id) : card);
      fresh.delete(card.id);
    }
    this.cards = [...cards, ...fresh.values()];
    this.#revision = hand.revision;
    Object.assign(this, { relations: hand.relations, pairs: hand.pairs, labelled: hand.labelled, reason: hand.reason });
  }

  async #call(route, body) {
    const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    let reply, content;
    try {
      reply = await fetch(`${this.address}/${route}`, { ...post, signal: AbortSignal.timeout(TIMEOUT_MS) });
      content = await reply.json();
    } catch {
      throw { message: "No connection to the server. Retrying." };
    }
    if (reply.ok) return content;
    throw { message: reply.status === 401 ? "You are logged out. Reload to log in again." : content.detail };
  }
}
