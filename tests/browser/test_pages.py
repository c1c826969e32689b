import json

from playwright.sync_api import expect

from db.users import Role
from tests.browser.test_labelling import press, saved
from tests.support import DEMO, RELATIONS, Server, eventually
from webapp.home import Home
from webapp.services import accounts, training


def test_from_the_first_start_to_an_export(browser, tmp_path):
    server = Server(Home(tmp_path / "home")).start()
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    try:
        link = server.greeting.split()[-1]
        page.goto(link)
        page.get_by_label("Project name").fill("first")
        page.get_by_role("button", name="Create project").click()
        expect(page.get_by_text("“first” has no text yet")).to_be_visible()
        page.locator("#corpus-files input[type=file]").set_input_files(DEMO / "corpus.jsonl")
        page.locator("#relations-file input[type=file]").set_input_files(DEMO / "relations.json")
        expect(page.locator(".file-preview")).to_have_count(2)
        page.get_by_label("Leave out the labels").check()
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text("Stored 300 new passages and 0 labels")).to_be_visible()

        page.get_by_role("tab", name="Label").click()
        press(page, "/", *"born", "Enter")
        saved(page)
        page.get_by_role("tab", name="Data").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download", exact=True).click()
        rows = [json.loads(line) for line in download.value.path().read_text().splitlines()]
        assert len(rows) == 300
        assert [(r["label"], r["annotator"]) for row in rows for r in row.get("relations", ())] == [
            ("born in", "owner")
        ]

        page.get_by_role("tab", name="Account").click()
        page.get_by_label("New password").fill("a long password")
        page.get_by_role("button", name="Set password").click()
        page.wait_for_url("**/login")
        page.goto(link)
        expect(page.get_by_role("alert")).to_contain_text("has been used")
        page.get_by_label("Name").fill("owner")
        page.get_by_label("Password").fill("a long password")
        page.get_by_role("button", name="Log in").click()
        expect(page.locator(".top-bar")).to_contain_text("owner · admin")
    finally:
        page.close()
        server.kill()


def test_an_invited_annotator_gets_in_and_sees_no_admin_pages(server, team, visit, new_page):
    accounts.grant(server.home, "root", Role.ADMIN, None)
    page = visit("root", "People")
    page.get_by_label("Person's name").fill("newcomer")
    page.get_by_role("button", name="Set role").click()
    theirs = new_page()
    theirs.goto(page.locator("pre.link").inner_text())
    theirs.get_by_label("Password").fill("a long password")
    theirs.get_by_role("button", name="Start").click()
    expect(theirs.locator(".top-bar")).to_contain_text("newcomer · annotator")
    expect(theirs.get_by_role("tab", name="Relations")).to_be_visible()
    expect(theirs.get_by_role("tab", name="Models")).to_be_hidden()
    theirs.get_by_role("button", name="Log out").click()
    theirs.goto(server.url)
    expect(theirs.get_by_role("button", name="Log in")).to_be_visible()


def test_a_run_is_cancelled_and_then_a_schedule_retrains_while_labelling_goes_on(team, visit):
    team.import_demo(200)
    team.import_demo(80, with_labels=True)
    page = visit("ada", "Models")
    page.get_by_role("button", name="Retrain now").click()
    page.get_by_role("button", name="Cancel run").click()
    expect(page.locator(".run h2")).to_contain_text("cancelled")

    page.get_by_label("After new labels").check()
    page.get_by_label("New labels", exact=True).fill("3")
    page.get_by_role("button", name="Save schedule").click()
    expect(page.get_by_text("A run starts after every 3 new labels")).to_be_visible()
    page.get_by_role("tab", name="Label").click()
    for _ in range(3):
        press(page, "Enter")
    eventually(lambda: training.latest_runs(team.home, team.project.id)[0].state == "running")
    press(page, "Enter")
    saved(page)

    page.get_by_role("tab", name="Models").click()
    expect(page.locator(".run h2")).to_contain_text("in use", timeout=240_000)
    expect(page.get_by_role("img", name="Training loss")).to_be_visible()
    page.get_by_role("tab", name="Label").click()

    def skips_to_a_few_shot_card():
        press(page, "s")
        page.wait_for_timeout(500)
        return page.locator(".source", has_text="few-shot").count()

    eventually(skips_to_a_few_shot_card)


def test_an_admin_changes_the_profile_and_cards_keep_coming(team, visit):
    team.import_demo(10)
    page = visit("ada", "Models")
    expect(page.get_by_text("those of the fast profile")).to_be_visible()
    page.get_by_label("Profile", exact=True).click()
    page.get_by_role("option", name="multilingual").click()
    page.get_by_role("button", name="Change profile").click()
    expect(page.get_by_text("those of the multilingual profile")).to_be_visible()
    page.get_by_role("tab", name="Label").click()
    press(page, "Enter")
    saved(page)
    assert (team.project.profile, team.project.labelled_count) == ("multilingual", 1)


def test_only_a_reviewer_is_offered_a_merge(team, visit):
    def editing(name):
        page = visit(name, "Relations")
        page.get_by_role("row", name="born in").click()
        expect(page.get_by_label("Name", exact=True)).to_have_value("born in")
        return page

    expect(editing("bo").get_by_text("Merge into another relation")).to_be_hidden()
    page = editing("rae")
    page.get_by_text("Merge into another relation").click()
    page.get_by_label("Give its labels to").click()
    page.get_by_role("option", name=RELATIONS[0].name).click()
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_role("row", name="born in")).to_contain_text("merged")
