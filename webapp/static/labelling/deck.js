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
  toReview = 0;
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
  #turn = Promise.resolve();

  // The listeners are `onChange`, `isVisible`, and `mayChange`: whether the card on show may get new suggestions.
  constructor(project, review, listeners) {
    this.address = `api/projects/${encodeURIComponent(project)}/screen`;
    const item = `relmark-screen-${review}`;
    this.screen = sessionStorage.getItem(item) ?? randomKey();
    // Kept only across a reload, because a duplicated tab would inherit it and share the cards.
    sessionStorage.removeItem(item);
    addEventListener("pagehide", () => sessionStorage.setItem(item, this.screen));
    Object.assign(this, { review }, listeners);
    this.#run();
  }

  get current() {
    return this.cards[0];
  }

  // `previous` is the history's entry that this answer changes, if any.
  submit(card, kind, relations, durationMs, comment, previous) {
    this.#record(card, kind, relations, durationMs, comment);
    this.#undoable.push({ card, kind, previous });
    this.#answeredAt.push(performance.now());
  }

  undo() {
    const last = this.#undoable.pop() ?? (this.history[0] && { card: this.history[0].card });
    if (!last) return;
    const { card, kind, previous } = last;
    if (!previous || kind === "rest") this.#record(card, "undo", [], null);
    if (previous) this.#record(card, previous.kind, previous.relations, null);
  }

  #record(card, kind, relations, durationMs, comment) {
    this.outbox.add({
      card: card.id,
      kind,
      relations: relations.map((relation) => [relation.id, relation.reversed]),
      duration_ms: durationMs,
      comment,
      reopens: card.reopens,
      review: this.review,
      suggested: card.suggestions.map((s) => [s.id, s.reversed, s.probability, s.source]),
    });
    this.history = this.history.filter((entry) => entry.card.id !== card.id);
    this.cards = this.cards.filter((other) => other.id !== card.id);
    if (kind === "undo") {
      this.cards.unshift(card);
    } else {
      this.history.unshift({ card, kind: kind === "rest" ? "answer" : kind, relations });
      for (const sibling of kind === "rest" ? this.cards.filter((other) => other.passage === card.passage && !other.earlier) : []) {
        this.#answeredMeanwhile.add(sibling.id);
        this.cards = this.cards.filter((other) => other !== sibling);
      }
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

  refresh() {
    this.#woken = true;
    this.#wake();
  }

  // Returns a question to confirm, or nothing once the edit is made.
  editEntity(card, change) {
    return this.#inTurn(async () => {
      await this.#flush();
      const reply = await this.call(`passages/${card.passage}/entities`, { screen: this.screen, version: card.version, ...change });
      if (reply.confirm) return reply.confirm;
      const edited = new Map(reply.cards.map(({ suggestions, ...rest }) => [rest.id, rest]));
      const mended = (old) => (old.passage !== card.passage ? [old] : edited.has(old.id) ? [{ ...old, ...edited.get(old.id) }] : []);
      const changed = reply.changed.map((id) => ({ ...edited.get(id), suggestions: [], pending: true }));
      const [shown, ...behind] = this.cards.flatMap(mended);
      const cards = [shown, ...changed, ...behind].filter(Boolean);
      this.cards = [...new Map([...cards, ...changed].map((one) => [one.id, one])).values()];
      this.history = this.history.flatMap((entry) => mended(entry.card).map((one) => ({ ...entry, card: one })));
      this.#undoable = [];
      this.refresh();
    });
  }

  // A deal that was under way during an edit would bring back the cards as they were.
  #inTurn(task) {
    const done = this.#turn.then(task);
    this.#turn = done.catch(() => {});
    return done;
  }

  async loadHistory() {
    const oldest = this.history.findLast((entry) => entry.label_id)?.label_id;
    const { entries } = await this.call(`history?review=${this.review}${oldest ? `&before=${oldest}` : ""}`);
    const known = new Set([...this.history.map((entry) => entry.card.id), ...this.cards.map((card) => card.id)]);
    this.history.push(...entries.filter((entry) => !known.has(entry.card.id) && known.add(entry.card.id)));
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
        if (!idle && (!this.review || this.isVisible())) await this.#inTurn(() => this.#deal());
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
        setTimeout(resolve, this.trouble || !this.current ? 500 : this.current.pending ? 200 : REFRESH_MS);
      });
    }
  }

  async #flush() {
    if (!this.outbox?.size) return;
    const { refused } = await this.outbox.flush((body) => this.call("answers", body));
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
    const spare = this.outbox && !this.review ? Math.min(40, Math.ceil((this.pairs - this.labelled) / 3)) : 10;
    this.#answeredMeanwhile.clear();
    const hand = await this.call(this.review ? "deal-for-review" : "deal", { screen: this.screen, keep: [...kept, ...unsent], limit: Math.max(spare, 1) + pace });
    if (!this.outbox) this.#woken = true;
    this.outbox ??= new Outbox(hand.outbox);
    if (hand.outbox !== this.outbox.name) throw { message: "Someone else has logged in. Reload the page." };

    const unsaved = this.outbox.entries();
    const done = new Set([...this.#answeredMeanwhile, ...unsent, ...unsaved.map((entry) => entry.card)]);
    const finished = new Set(unsaved.filter((entry) => entry.kind === "rest").map((entry) => this.history.find((old) => old.card.id === entry.card)?.card.passage));
    const fresh = new Map(hand.cards.filter((card) => !done.has(card.id) && !finished.has(card.passage)).map((card) => [card.id, card]));
    // The server has no suggestions for a card that has left its queue, or has yet to enter it.
    const renewed = (card) => (fresh.get(card.id)?.suggestions.length || fresh.get(card.id)?.blind ? fresh.get(card.id) : card);
    const [shown, ...behind] = this.cards;
    const cards = [];
    // Unseen, a card that someone else has answered meanwhile can simply go.
    if (shown && (fresh.has(shown.id) || this.isVisible() || !kept.includes(shown.id))) {
      // Suggestions must not change under a finger that is about to press their number.
      cards.push(shown.pending || (hand.revision !== this.#revision && this.mayChange()) ? renewed(shown) : shown);
      fresh.delete(shown.id);
    }
    for (const card of behind.filter((card) => kept.includes(card.id) && fresh.has(card.id))) {
      cards.push(renewed(card));
      fresh.delete(card.id);
    }
    this.cards = [...cards, ...fresh.values()];
    this.#revision = hand.revision;
    for (const name of ["relations", "pairs", "labelled", "toReview", "reason"]) this[name] = hand[name];
  }

  async call(route, body) {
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
