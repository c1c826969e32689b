"""F1 from native rows alone, so that it owes nothing to the code that it measures."""

import json
from pathlib import Path


def rows_of(text: str) -> list[dict]:
    return [json.loads(line) for line in text.split("\n") if line]


def f1(predicted: list[dict], corpus: Path) -> float:
    """Micro-F1 on the corpus's test part, over all pairs, with direction."""
    symmetric = {r["name"] for r in json.loads((corpus / "relations.json").read_text()) if r.get("symmetric")}

    def facts(rows: list[dict]) -> set[tuple]:
        return {
            (number, r["label"], *(sorted if r["label"] in symmetric else tuple)((r["head"], r["tail"])))
            for number, row in enumerate(rows)
            for r in row["relations"]
        }

    said, true = facts(predicted), facts(rows_of((corpus / "test.jsonl").read_text()))
    return round(200 * len(said & true) / (len(said) + len(true)), 1)
