import json

from playwright.sync_api import expect

from db.users import Role
from tests.browser.test_labelling import NASTY, answers, press, saved, shown
from tests.support import RELATIONS, eventually
from webapp.services import accounts, teamwork


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option).first.click()


def select_text(page, text):
    """Drag the mouse over some of the sentence."""
    box = page.locator(".sentence").evaluate(
        """(sentence, text) => {
            const node = [...sentence.childNodes].find((child) => child.textContent.includes(text));
            const range = new Range();
            range.setStart(node, node.textContent.indexOf(text));
            range.setEnd(node, node.textContent.indexOf(text) + text.length);
            return range.getBoundingClientRect().toJSON();
        }""",
        text,
    )
    page.mouse.move(box["left"] + 1, box["top"] + 8)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, box["top"] + 8)
    page.mouse.up()


def test_a_folder_of_plain_text_becomes_triples(team, visit, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "one.txt").write_text("It began in spring. Ada Quill founded Acme in a shed. Nobody noticed.")
    (folder / ".DS_Store").write_bytes(bytes(64))
    (folder / "README.md").write_text("These are notes. Keep them.")
    (folder / "relations.json").write_text(json.dumps([{"name": "rivals", "description": "the firms compete"}]))
    (tmp_path / "terms.txt").write_text("Ada Quill\tPER\nAcme\tORG\n")
    page = visit("ada", "Data")
    page.locator("input[webkitdirectory]").set_input_files(folder)
    expect(page.locator("#preview")).to_contain_text("Entities will be found in 3 passages")
    page.get_by_role("button", name="Entities in raw text").click()
    page.get_by_label("Entity model").fill("none")
    page.locator("#terms-file input[type=file]").set_input_files(tmp_path / "terms.txt")
    expect(page.locator(".file-preview")).to_have_count(3)
    page.get_by_role("button", name="Import", exact=True).click()
    tab(page, "Label")
    press(page, "c")
    expect(page.locator(".neighbour")).to_have_text(["It began in spring.", "Nobody noticed."])
    press(page, "Enter")
    saved(page)
    tab(page, "Data")
    page.get_by_label("Format").select_option("triples")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    triple = json.loads(download.value.path().read_text())
    assert (triple["head"], triple["relation"], triple["tail"]) == ("Acme", "founded by", "Ada Quill")
    assert team.relation_id("rivals")


def test_unclear_columns_are_picked_before_anything_is_stored(team, visit, tmp_path):
    (tmp_path / "rows.csv").write_text("c1,c2,c3,c4\nAda founded Acme.,Acme,Ada,founded by\n")
    page = visit("ada", "Data")
    page.locator("#corpus-files input[type=file]").set_input_files(tmp_path / "rows.csv")
    for label, header in (("Text", "c1"), ("Head", "c2"), ("Tail", "c3"), ("Label", "c4")):
        page.get_by_role("combobox", name=label, exact=True).click()
        page.get_by_role("option", name=header).click()
        page.wait_for_timeout(500)
    expect(page.locator("#preview mark")).to_have_text(["Ada", "Acme"])
    assert team.export() == []
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Stored 1 new passages and 1 labels")).to_be_visible()


def test_entities_are_added_retyped_and_deleted_with_the_mouse(team, visit):
    text = "😀 Ada was born in Leeds and founded Acme."
    team.import_rows([{"text": text, "entities": [{"start": 2, "end": 5}, {"start": 36, "end": 40}]}])
    page = visit("ann")
    shown(page)
    select_text(page, "Leeds")
    page.get_by_label("Entity type").fill("LOC")
    page.keyboard.press("Enter")
    expect(page.locator(".sentence .other")).to_have_text("Leeds")
    press(page, "Enter")
    expect(page.locator(".option").first).to_contain_text("Ada — born in → Leeds")
    page.locator(".sentence .other").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Labelled pairs with this entity: 1")
    page.get_by_role("button", name="Delete anyway").click()
    expect(page.locator(".sentence .other")).to_have_count(0)
    page.locator(".sentence mark.head").click()
    page.get_by_label("Entity type").fill("PER")
    page.get_by_role("button", name="Save type").click()
    expect(page.locator(".sentence mark.head")).to_have_attribute("data-type", "PER")
    assert team.export()[0]["entities"] == [
        {"start": 2, "end": 5, "type": "PER"},
        {"start": 18, "end": 23, "type": "LOC"},
    ]


def test_one_key_finishes_a_sentence(team, visit):
    team.import_rows([{"text": "a b c", "entities": [{"start": at, "end": at + 1} for at in (0, 2, 4)]}])
    page = visit("ann")
    press(page, "x")
    expect(page.get_by_text("Every pair is labelled.")).to_be_visible()
    page.keyboard.press("u")
    saved(page)
    assert answers(team) == {}


def test_a_flag_and_a_disagreement_are_settled_with_one_key_each(team, visit):
    team.import_demo(10)
    page = visit("ada", "Team")
    expect(page.get_by_label("People", exact=True)).to_have_value("2")
    page.get_by_label("Guidelines").fill(NASTY)
    page.get_by_role("button", name="Save rules").click()
    expect(page.get_by_text("The rules are saved")).to_be_visible()
    tab(page, "Label")
    flagged = press(page, "f")
    page.keyboard.type(NASTY)
    page.keyboard.press("Enter")
    disputed = press(page, "n")
    page.keyboard.press("g")
    expect(page.locator(".guidelines")).to_have_text(NASTY)
    saved(page)
    team.answer("bo", {"id": disputed}, ("created", True), ("acquired", False))

    tab(page, "Review")
    review = page.locator("relmark-screen[review]")
    for card in sorted([flagged, disputed]):
        expect(review.locator(".card")).to_have_attribute("data-card", str(card))
        expect(review.locator(".card")).to_contain_text(NASTY if card == flagged else "bo")
        page.keyboard.press("n" if card == flagged else "2")
    expect(review).to_contain_text("No disagreement or flag is waiting")
    settled = [link for row in team.export() for link in row.get("relations", ())]
    assert sorted(str(link["label"]) for link in settled if link["label"]) == ["acquired", "created"]
    assert {link["annotator"] for link in settled} == {"ada"}
    tab(page, "Dashboard")
    expect(page.locator("#agreement")).to_contain_text("ada and bo, 1 pairs")
    expect(page.get_by_text("Quality of the suggestions")).to_be_visible()


def test_the_studio_the_batch_list_and_a_correction_in_place(team, visit):
    team.import_demo(150)
    eventually(lambda: team.project.encoded_count == team.project.pair_count)
    page = visit("rae", "Relations")
    page.get_by_label("Name", exact=True).fill("birthplace")
    page.get_by_label("Description").fill(RELATIONS[1].description)
    expect(page.locator("#matches")).to_contain_text("This is close to “born in”")
    page.get_by_role("button", name="Wrong").first.click()
    expect(page.locator("#matches")).to_contain_text("Marked so far: 1")

    tab(page, "Batch")
    expect(page.get_by_text("Choose a relation")).to_be_visible()
    choose(page, "Relation", "married to")
    boxes = page.locator("#batch input")
    boxes.first.uncheck()
    count = boxes.count()
    page.get_by_role("button", name="Accept the ticked").click()
    expect(page.get_by_text(f"Pairs labelled: {count - 1}.")).to_be_visible()

    tab(page, "Browse")
    choose(page, "State", "Labelled")
    rows = page.locator("tr[data-row]:visible")
    expect(rows).to_have_count(count - 1)
    rows.first.click()
    choose(page, "Relations", "acquired")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Save as reviewed").click()
    expect(rows.first).to_contain_text("acquired")


def test_an_admin_assigns_withdraws_deletes_and_restores(server, team, visit):
    team.import_demo(10)
    (card,) = eventually(lambda: team.cards("ann", 1))
    team.answer("ann", card)
    accounts.grant(server.home, "root", Role.ADMIN, None)
    page = visit("root", "Team")
    expect(page.get_by_text("Everything is open to everyone")).to_be_visible()
    choose(page, "To", "bo")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.get_by_text("bo has 10 passages")).to_be_visible()
    choose(page, "Whose labels", "ann")
    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_text("Withdrawn: ann")).to_be_visible()
    assert (team.project.labelled_count, teamwork.members(team.member("ada"))["bo"]) == (0, 10)

    tab(page, "Account")
    page.get_by_role("button", name="New token").click()
    assert accounts.holder(server.home, "token", page.locator("pre.link").inner_text()).name == "root"
    tab(page, "Data")
    page.get_by_role("button", name="Delete this project").click()
    page.get_by_label("Its name, to confirm").fill(team.name)
    with page.expect_navigation():
        page.get_by_role("button", name="Delete project", exact=True).click()
    expect(page.locator(".top-bar")).not_to_contain_text(team.name)
    tab(page, "Data")
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_label("Project", exact=True)).to_have_value(team.name)
