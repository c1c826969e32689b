// Answers wait here, in the browser's storage, until the server has them on disk.
// Each has an item of its own, so two tabs never overwrite each other's, and a key by which the server
// knows one that is sent twice.

export const randomKey = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");

export class Outbox {
  constructor(name) {
    this.name = name;
    this.prefix = `relmark-outbox/${name}/`;
  }

  #items() {
    return Object.keys(localStorage).filter((item) => item.startsWith(this.prefix)).sort();
  }

  get size() {
    return this.#items().length;
  }

  add(entry) {
    // Counted, not timed: a clock can be set back.
    const last = this.#items().at(-1);
    const place = last ? parseInt(last.slice(this.prefix.length), 10) + 1 : 0;
    const key = randomKey();
    localStorage.setItem(`${this.prefix}${String(place).padStart(12, "0")}/${key}`, JSON.stringify({ ...entry, key }));
  }

  entries(items = this.#items()) {
    return items.map((item) => JSON.parse(localStorage.getItem(item))).filter(Boolean);
  }

  // Sends the oldest entries, and forgets them only once `send` has succeeded.
  async flush(send) {
    const items = this.#items().slice(0, 100);
    const reply = await send({ outbox: this.name, entries: this.entries(items) });
    items.forEach((item) => localStorage.removeItem(item));
    return reply;
  }
}
