"""The whole loop on CoNLL04, in Chromium, with the default models. Prints JSON.

python benchmarks/walkthrough.py DATA_FOLDER [SCREENSHOT_FOLDER]
"""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect
from scoring import f1, rows_of
from serving import browser_page, relmark, served, wait_for

SIXTH = "speaks for", "the person is a spokesman or spokeswoman for the organization"
_READ_CARD = """() => {
    const { id, text, head, tail, suggestions } = document.querySelector("relmark-screen").card;
    return { id, text, head, tail, suggestions };
}"""


def facts(rows: list[dict]) -> dict[tuple, set]:
    """By text and the two mentions' starts in text order: (name, reversed)."""
    found: dict[tuple, set] = {}
    for row in rows:
        for link in row.get("relations", ()):
            head, tail = (row["entities"][link[end]]["start"] for end in ("head", "tail"))
            answer = found.setdefault((row["text"], *sorted((head, tail))), set())
            answer.update([(link["label"], head > tail)] if link["label"] else [])
    return found


class Annotator:
    def __init__(self, page: Page, gold: dict[tuple, set]) -> None:
        self.page, self.gold, self.given, self.one_key, self.sources = page, gold, {}, 0, []

    def open(self, tab: str) -> None:
        self.page.get_by_role("tab", name=tab).click()

    def describe(self, name: str, description: str) -> None:
        self.open("Relations")
        self.page.get_by_label("Name", exact=True).fill(name)
        self.page.get_by_label("Description").fill(description)
        self.page.get_by_role("button", name="Add relation").click()
        expect(self.page.get_by_label("Name", exact=True)).to_have_value("", timeout=60_000)

    def answer(self, count: int) -> None:
        self.open("Label")
        for _ in range(count):
            self.page.wait_for_selector(".card[data-card]")
            card = self.page.evaluate(_READ_CARD)
            key = card["text"], card["head"]["start"], card["tail"]["start"]
            truth = sorted(self.gold.get(key, ()))[:1]
            offered = [[(s["name"], s["reversed"])] if s["name"] else [] for s in card["suggestions"]]
            if not truth or truth in offered:
                keys = [str(offered.index(truth) + 1) if truth else "n"]
            else:
                keys = ["/", *truth[0][0], *["Tab"] * truth[0][1], "Enter"]
            for pressed in keys:
                self.page.keyboard.press(pressed)
            self.given[card["id"]] = key, set(truth)
            self.one_key += len(keys) == 1
            self.sources.append(card["suggestions"][0]["source"])
            time.sleep(0.4)
        expect(self.page.locator(".saving")).to_have_text("All answers saved", timeout=60_000)


def main(corpus: Path, home: Path, screenshots: Path) -> dict:
    def tested() -> float:
        return f1(rows_of(relmark(home, "predict", corpus / "test.jsonl", "--project", "news")), corpus)

    relmark(home, "import", "news", corpus / "train.jsonl", "--without-labels")
    with served(home) as (api, link, _), browser_page(link) as page:

        def finished(number: int) -> dict:
            wait_for(lambda: time.sleep(1) or api.get(f"/api/projects/news/runs/{number}").json().get("finished_at"))
            run = api.get(f"/api/projects/news/runs/{number}").json()
            return {name: run[name] for name in ("trigger", "state", "started_at", "finished_at", "result")}

        person = Annotator(page, facts(rows_of((corpus / "train.jsonl").read_text())))
        for relation in json.loads((corpus / "relations.json").read_text()):
            person.describe(relation["name"], relation["description"])
        result: dict = {"f1_zero_shot": tested()}
        person.answer(200)
        result |= {"f1_200_labels": tested(), "answered_with_one_key": person.one_key}

        person.open("Models")
        page.get_by_role("button", name="Retrain now").click()
        result |= {"by_button": finished(1), "f1_200_labels_retrained": tested()}
        page.get_by_label("After new labels").check()
        page.get_by_label("New labels", exact=True).fill("30")
        page.get_by_role("button", name="Save schedule").click()
        person.answer(55)
        result |= {"few_shot_cards_of_55": person.sources[-55:].count("few-shot"), "by_schedule": finished(2)}
        result["f1_255_labels_retrained"] = tested()
        person.open("Models")
        expect(page.locator(".run h2")).to_contain_text("done")
        page.screenshot(path=screenshots / "models.png")

        person.describe(*SIXTH)
        person.open("Label")
        held = "document.querySelector('relmark-screen').deck.cards.flatMap((card) => card.suggestions)"
        result["seconds_until_sixth_is_suggested"] = round(
            wait_for(lambda: SIXTH[0] in str(page.evaluate(held)), 60), 1
        )
        page.screenshot(path=screenshots / "label.png")

        rows = rows_of(api.get("/api/projects/news/export?labels=all").text)
        exported = facts(rows)
        result["answers"] = len(person.given)
        result["answers_found_in_export"] = sum(exported.get(key) == said for key, said in person.given.values())
        return result


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        pictures = Path(sys.argv[2] if len(sys.argv) > 2 else scratch)
        print(json.dumps(main(Path(sys.argv[1]) / "conll04", Path(scratch), pictures), indent=2))
