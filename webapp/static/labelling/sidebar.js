// Progress, what is unsaved, and the history.

import { el, historyEntry } from "./view.js";

export function progress({ review, labelled, pairs, toReview, trouble, refused }, unsaved) {
  const [count, words] = review ? [toReview, " waiting for review"] : [labelled, ` of ${pairs.toLocaleString()} pairs labelled`];
  return [
    el("p", {}, el("b", {}, count.toLocaleString()), words),
    !review && el("progress", { max: pairs || 1, value: labelled }),
    el("p", { class: `saving${unsaved && trouble ? " stuck" : ""}` }, unsaved ? `${unsaved} unsaved, kept in this browser` : "All answers saved"),
    trouble && el("p", { class: "problem", role: "alert" }, trouble.message),
    refused.length && el("p", { class: "problem", role: "alert" }, `${refused.at(-1)}${refused.length > 1 ? ` (${refused.length} answers had a problem.)` : ""}`),
  ];
}

export function history(entries, open, onOpen, onOlder) {
  if (!entries.length) return [el("p", { class: "hint" }, "They appear here. Click one to change it.")];
  return [
    el("ol", {}, entries.map((entry) => historyEntry(entry, entry === open, () => onOpen(entry)))),
    onOlder && el("button", { class: "plain", onclick: onOlder }, "Show older"),
  ];
}
