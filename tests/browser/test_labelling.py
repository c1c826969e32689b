import time

from playwright.sync_api import expect
from sqlalchemy import func, select

from core.corpus import Relation
from db import tables
from webapp.services import cards

NASTY = '<img src=x onerror="window.hacked=1"> ${window.hacked=1} {{7*7}}'


def shown(page):
    """The id of the card on show."""
    page.wait_for_selector(".card[data-card]")
    return int(page.locator(".card[data-card]").get_attribute("data-card"))


def answers(team, name="ann"):
    """By card id, what the server holds."""
    return {
        entry["card"]["id"]: entry["kind"]
        if entry["kind"] != "answer"
        else [(r["name"], r["reversed"]) for r in entry["relations"]]
        for entry in cards.history(team.member(name), 1000)
    }


def saved(page):
    expect(page.locator(".saving").first).to_have_text("All answers saved")


def press(page, *keys):
    card = shown(page)
    for key in keys:
        page.keyboard.press(key)
    return card


def option(page, number):
    """The relation and direction that an option reads as."""
    statement = page.locator(".option .statement").nth(number - 1)
    name = statement.locator("b").inner_text()
    return [] if name == "No relation" else [(name, statement.locator("mark").first.get_attribute("class") == "tail")]


def test_every_key_stores_what_the_screen_said(team, visit):
    team.import_demo(60)
    page = visit("ann")
    expected = {}
    for key, number in (("Enter", 1), (" ", 1), ("3", 3)):
        shown(page)
        said = option(page, number)
        expected[press(page, key)] = said
    expected[press(page, "n")] = []
    expected[press(page, "s")] = "skip"
    press(page, "r")
    said = option(page, 2)
    expected[press(page, "2")] = said
    expected[press(page, "/", *"born", "Tab", "Enter")] = [("born in", True)]
    both = press(page, "a", "/", *"born", "Enter", "/", *"acq", "Enter", "Enter")
    expected[both] = [("born in", False), ("acquired", False)]
    undone = press(page, "n", "u")
    assert shown(page) == undone
    saved(page)
    assert answers(team) == expected
    page.keyboard.press("?")
    expect(page.get_by_text("Search all relations; Tab reverses")).to_be_visible()


def test_an_earlier_answer_can_be_changed_also_after_a_reload(team, visit):
    team.import_demo(20)
    page = visit("ann")
    first, second = press(page, "n"), press(page, "n")
    saved(page)
    page.reload()
    page.locator(".history li button").nth(1).click()
    assert press(page, "/", *"created", "Enter") == first
    saved(page)
    assert answers(team) == {first: [("created", False)], second: []}
    page.keyboard.press("u")
    saved(page)
    assert answers(team) == {first: [], second: []}


def test_no_answer_is_lost_or_doubled_under_latency_outage_reload_and_restart(server, team, visit):
    team.import_demo()
    page = visit("ann")
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    answered = []

    def connection(offline):
        conditions = {"offline": offline, "latency": 80, "downloadThroughput": -1, "uploadThroughput": -1}
        network.send("Network.emulateNetworkConditions", conditions)

    def answer(count):
        for _ in range(count):
            answered.append(press(page, "n"))
            time.sleep(0.03)

    connection(offline=False)
    answer(60)
    connection(offline=True)
    answer(10)
    expect(page.locator(".saving")).to_contain_text("unsaved")
    expect(page.get_by_text("No connection")).to_be_visible()

    # The server stores the answers, but its reply is lost and the page is reloaded.
    page.route("**/screen/answers", lambda route: (route.fetch(), route.abort()))
    connection(offline=False)
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/answers")):
        answer(3)
    page.reload()
    page.unroute_all(behavior="ignoreErrors")
    answer(10)
    saved(page)

    server.kill()
    answer(8)
    server.start()
    answer(10)
    saved(page)
    assert len(set(answered)) == len(answered) == 101
    assert set(answers(team)) == set(answered)
    with team.home.db.read() as database:
        assert database.scalar(select(func.count()).where(tables.labels.c.project_id == team.project.id)) == 101


def test_a_described_relation_is_suggested_and_typing_labels_nothing(team, visit):
    text = "Ada Quill studied at Leeds University."
    team.import_rows([{"text": text, "entities": [{"start": 0, "end": 9}, {"start": 21, "end": 37}]}])
    page = visit("ann")
    shown(page)
    page.get_by_role("tab", name="Relations").click()
    page.get_by_label("Name", exact=True).press_sequentially("studied at")
    page.get_by_label("Description").fill("the person was a student at the university")
    page.get_by_role("button", name="Add relation").click()
    expect(page.locator("table.list").first).to_contain_text("studied at")
    page.get_by_role("tab", name="Label").click()
    expect(page.locator(".option").first).to_contain_text("Ada Quill — studied at → Leeds University")
    assert answers(team) == {}


def test_text_stays_text_and_offsets_count_code_points(team, visit):
    text = f"😀😀 Ada {NASTY} Acme"
    entities = [{"start": 3, "end": 6, "type": NASTY}, {"start": len(text) - 4, "end": len(text)}]
    team.import_rows([{"text": text, "entities": entities}], [Relation(NASTY, NASTY)])
    page = visit("ada")
    expect(page.locator(".sentence")).to_have_text(text)
    expect(page.locator(".sentence mark")).to_have_text(["Ada", "Acme"])
    press(page, "/", *"onerror", "Enter")
    saved(page)
    for tab in page.get_by_role("tab").all():
        tab.click()
        page.wait_for_timeout(400)
    page.get_by_role("tab", name="Relations").click()
    page.locator("tr[data-row]:visible", has_text=NASTY).click()
    page.get_by_role("button", name="Save changes").click()
    expect(page.locator(".toast-message-text")).to_contain_text(NASTY)
    assert page.evaluate("window.hacked") is None
    assert page.locator("img[src=x]").count() == 0
