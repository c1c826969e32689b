// What a card offers. Each choice is a whole answer: a list of relations, empty for "no relation".

const MOST = 9;
const UNRELATED = "The sentence states none of the relations for this pair.";

export const same = (one, other) => one.id === other.id && one.reversed === other.reversed;

const plain = (relation, reversed) => ({
  relations: [{ ...relation, reversed: reversed && !relation.symmetric }],
  description: relation.description,
});

export function searched(relations, query, reversed) {
  const words = query.toLowerCase().trim().split(/\s+/);
  const has = (text) => words.every((word) => text.toLowerCase().includes(word));
  const found = new Set([
    ...relations.filter((relation) => relation.name.toLowerCase() === words.join(" ")),
    ...relations.filter((relation) => has(relation.name)),
    ...relations.filter((relation) => has(`${relation.name} ${relation.description}`)),
  ]);
  return [...found].map((relation) => plain(relation, reversed));
}

export function offered(card, relations, reversed) {
  if (card.pending) return [];
  const opinions = (card.opinions ?? []).map(({ relations, people }) => ({ relations, figure: `${people.length}×`, source: people.join(", ") }));
  const suggested = card.suggestions.flatMap(({ id, probability, source, reversed: backward }) => {
    const evidence = { figure: probability < 0.005 ? "<1%" : `${Math.round(100 * probability)}%`, source };
    const relation = relations.find((known) => known.id === id);
    if (!relation) return id === null ? { relations: [], description: UNRELATED, ...evidence } : [];
    // The probability was for the other direction.
    return reversed && !relation.symmetric ? plain(relation, !backward) : { ...plain(relation, backward), ...evidence };
  });
  const repeats = (choice) => (opinion) =>
    opinion.relations.length === choice.relations.length && choice.relations.every((one) => opinion.relations.some((other) => same(one, other)));
  const others = suggested.length ? suggested : relations.map((relation) => plain(relation, reversed));
  return [...opinions, ...others.filter((choice) => !opinions.some(repeats(choice)))].slice(0, MOST);
}
