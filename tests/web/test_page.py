"""The pages in a real browser."""

import json
import re

from playwright.sync_api import expect
from web.looking import MARKUP, button, hp, region, visit

from support.daemon import serving
from support.ledgers import database, hurt, position

VIEWS = ("sessions", "events", "memory", "dreams", "table", "progress", "trees")


def test_scrubbing_changes_the_hit_points_and_earns_rewind(page, story, folder):
    blow = story.log(type="table.damaged").events[0].position
    with serving(folder) as daemon:
        visit(page, daemon, "view=table")
        assert "token" not in page.url
        expect(hp(page, "ash")).to_have_text("13/20 HP")
        assert story.log(text="Rewind").events == []

        page.get_by_role("slider").fill(str(blow))
        expect(hp(page, "ash")).to_have_text("8/20 HP")
        expect(page.get_by_role("status")).to_contain_text("Achievement unlocked: Rewind")
        page.keyboard.press("ArrowLeft")
        expect(hp(page, "ash")).to_have_text("20/20 HP")
        expect(page).to_have_url(re.compile(f"at={blow - 1}$"))
        page.reload()
        expect(hp(page, "ash")).to_have_text("20/20 HP")

        page.keyboard.press("p")
        page.keyboard.press("ArrowRight")
        expect(hp(page, "ash")).to_have_text("8/20 HP")
        page.keyboard.press("p")
        expect(region(page, "creature")).to_contain_text("hp20→8")

        page.keyboard.press("5")
        button(page, "Play").click()
        expect(button(page, "Live")).to_have_attribute("aria-pressed", "true")
        hurt(story, "ash", 3)
        expect(hp(page, "ash")).to_have_text("10/20 HP")

        track = page.get_by_role("slider").bounding_box()
        page.mouse.move(track["x"] + track["width"] - 5, track["y"] + 30)
        page.mouse.down()
        page.mouse.move(track["x"] + 2, track["y"] + 30, steps=10)
        page.mouse.up()
        expect(page.locator("#view")).to_contain_text("No table had been opened by then")


def test_undo_of_one_change_and_of_a_whole_dream(page, demo):
    def undone():
        return [it["kind"] for it in demo.call("dream.show", id=dream)["changes"] if it["undone"]]

    for session in ("one", "two"):
        for text in ("The bell weighs 90 kg.", "I prefer tea to coffee."):
            demo.call("memory.observe", text=text, session=session)
    dreamt = demo.call("dream.run", force=True)
    dream = dreamt["id"]
    visit(page, demo, f"view=dreams&dream={dream}")
    merge = page.get_by_role("article", name="merge").first
    button(merge, "Undo").click()
    expect(merge).to_contain_text("undone")
    assert undone() == ["merge"]
    button(page, "Undo the whole dream").click()
    expect(button(page, "Undo")).to_have_count(0)
    assert len(undone()) == len(dreamt["changes"]) > 1


def test_markup_stays_inert_and_erased_text_leaves_the_page(page, demo):
    id = demo.call("memory.observe", text=MARKUP, speaker=MARKUP, session="<b>x</b>")["id"]
    visit(page, demo)
    for address in (f"view=events&event={position(id)}", f"view=memory&memory={position(id)}"):
        page.goto(f"{demo.url}/#{address}")
        expect(page.get_by_role("complementary").locator("blockquote").first).to_have_text(MARKUP)
        expect(page.locator("#view img, #timeline img, body script")).to_have_count(0)
    assert "taken" not in page.title()
    demo.call("ledger.erase", id=id)
    expect(page.locator("body")).not_to_contain_text("onerror")


def test_the_players_page_never_receives_a_secret(page, ledger, agent, folder):
    table, received = ledger.table, []
    table.open("vault")
    table.add("ash", max_hp=20, ac=14)
    table.add("mimic", max_hp=50, ac=12, kind="monster", hidden=True)
    ledger.canon.establish("The chest is a mimic.", "true")
    ledger.canon.establish("The door is oak.", "known")
    ledger.world.front("The mimic wakes", "mimic food", "mimic waiting", "The mimic bites.")
    table.roll("1d20", "mimic stealth", hidden=True)
    table.check("ash", "listen at the door", "wis", 97, hidden_dc=True)
    table.initiative()
    with serving(folder) as daemon:
        visit(page, daemon)  # In the same tab, whose storage then holds the owner's token.
        page.goto("about:blank")
        wire = page.context.new_cdp_session(page)
        wire.send("Network.enable")
        wire.on("Network.requestWillBeSent", lambda it: received.append(json.dumps(it)))

        def relay(route):
            reply = route.fetch()
            received.append(reply.text())
            route.fulfill(response=reply)

        page.route("**/api/v1/ops/*", relay)
        page.goto(f"{daemon.url}/player#token={daemon.tokens['player']}")
        expect(page.locator("#connection")).to_have_text("Live")
        with daemon.stream(role="player") as stream:
            table.narrate("The mimic stirs.", hidden=True)
            hurt(ledger, "mimic", 5)
            hurt(ledger, "ash", 4)
            table.narrate("Dust falls from the lintel.")
            while "lintel" not in received[-1]:
                received.append(json.dumps(next(stream)))
        expect(hp(page, "ash")).to_have_text("16/20 HP")
        expect(region(page, "The story")).to_contain_text("Dust falls")
        expect(region(page, "What you know")).to_contain_text("The door is oak.")
        hurt(agent, "ash", 2)
        button(page, "Accept").click()
        expect(hp(page, "ash")).to_have_text("14/20 HP")
        received += page.content(), page.evaluate("JSON.stringify([sessionStorage, localStorage])")
        everything = "\n".join(received)
        assert "max_hp" in everything and daemon.tokens["player"] in everything
        assert "mimic" not in everything.lower() and daemon.tokens["owner"] not in everything
        assert not re.search(r'(dc": ?|against )97', everything)
        page.unroute_all(behavior="ignoreErrors")


def test_each_page_takes_only_its_own_token(page, demo):
    page.goto(f"{demo.url}/player#token={demo.tokens['owner']}")
    expect(page.get_by_role("alert")).to_contain_text("takes the player's")
    assert page.evaluate("sessionStorage.length") == 0
    page.goto(f"{demo.url}/#token=wrong")
    expect(page.get_by_role("alert")).to_contain_text("not this ledger's")
    page.get_by_label("Token").fill(demo.tokens["owner"])
    button(page, "Sign in").click()
    expect(page.get_by_role("slider")).to_be_visible()


def test_the_printed_link_signs_in_whatever_the_token(page, folder, cli, monkeypatch):
    monkeypatch.setenv("DREAMLEDGER_TOKEN", "a+b/c&d%41=")
    assert cli("token", "agent", "--url").status == 2
    with serving(folder) as daemon:
        link = cli("token", "--url").out.strip()
        page.goto(daemon.url)
        page.get_by_label("Token").fill(link)
        button(page, "Sign in").click()
        expect(page.get_by_role("slider")).to_be_visible()
        other = page.context.new_page()
        other.goto(link)
        expect(other.get_by_role("slider")).to_be_visible()


def test_events_are_paged_searched_and_opened(page, demo):
    visit(page, demo, "view=events")
    rows = region(page, "Events").get_by_role("listitem")
    expect(rows).to_have_count(40)
    button(page, "Show older").click()
    expect(rows).to_have_count(80)
    page.get_by_label("Search events").fill("wet stair")
    expect(rows).to_have_count(1)
    rows.click()
    [event] = demo.call("ledger.log", text="wet stair")["events"]
    detail = page.get_by_role("complementary")
    for words in (event["hash"], "hp21→", "Tamsin slips on the weed"):
        expect(detail).to_contain_text(words)


def test_memory_is_explained_and_settled_and_looking_writes_nothing(page, demo):
    before = demo.call("ledger.anchor")["length"]
    visit(page, demo, "view=memory&q=keeper's name")
    hit = region(page, "Memories").get_by_role("button").first
    expect(hit).to_contain_text(re.compile(r"Maud.*score.*keywords.*decay"))
    hit.click()
    expect(page.get_by_role("complementary")).to_contain_text("2 sources")
    expect(page.locator(".detail .behind .line")).to_have_count(2)
    told = region(page, "What a session was told")
    told.get_by_role("button", name="brief crossing").click()
    expect(told).to_contain_text("Never roll for me")
    assert demo.call("ledger.log", after=before, type="memory.rec,memory.shown")["events"] == []

    waiting = region(page, "To review")
    button(waiting, "Approve").click()
    button(waiting.locator(".side", has_text="5 silver"), "Keep this").click()
    expect(waiting).to_contain_text("No dispute or proposed rule is waiting.")
    found = {it["text"]: it for it in demo.call("memory.list")["memories"]}
    assert found["The ferry fare is 2 silver."]["status"] == "superseded"
    assert found["Ask before skipping a night's travel."]["layer"] == "directive"


def test_ideas_are_placed_or_dismissed_and_a_dream_time_is_set(page, demo):
    visit(page, demo, "view=trees")
    waiting = region(page, "Waiting")
    button(waiting, "Place").first.click()
    page.get_by_label("Type a name").fill("peo")
    expect(page.get_by_role("radio")).to_have_count(1)
    page.get_by_role("radio").check()
    button(page, "Put it there").click()
    page.get_by_role("link", name="People").click()
    expect(page.get_by_role("article", name="Node")).to_contain_text("wedding present")
    page.go_back()
    button(waiting, "Dismiss").click()
    expect(waiting).to_contain_text("waits here")
    page.get_by_label("Dream time", exact=True).fill("04:30")
    button(page, "Save dream time").click()
    expect(region(page, "Dreaming")).to_contain_text("at 04:30")


def test_rolls_are_verified_and_a_finding_jumps_to_its_position(page, demo):
    visit(page, demo, "view=table")
    expect(region(page, "Rolls").get_by_role("listitem").first).to_contain_text("verified")
    rulings = demo.call("ledger.audit")["rulings"]
    ruling = next(it["position"] for it in rulings if "frightened" in str(it))
    button(region(page, "Audit"), f"#{ruling}").click()
    expect(page.locator("#view")).to_have_attribute("data-position", str(ruling))
    expect(page.get_by_role("article", name="tamsin")).to_contain_text("frightened")
    expect(page.get_by_role("article", name="eel")).to_have_count(0)


def test_every_view_fits_a_phone_from_the_first_event_to_the_last(page, demo):
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, demo)
    for at in ("1", ""):
        for view in VIEWS:
            page.goto(f"{demo.url}/#view={view}&at={at}")
            expect(page.locator(".view")).to_have_attribute("data-key", view)
            assert "cannot be shown" not in page.locator("#view").inner_text()
            assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("link", name="Progress").click()
    expect(region(page, "Achievements").get_by_role("listitem")).to_have_count(29)
    expect(region(page, "shattered")).to_contain_text("Return the ferryman's lantern")
    expect(region(page, "Rewards")).to_contain_text("From the Brink")


def test_a_new_ledger_says_what_to_do_first(page, folder):
    with serving(folder) as daemon:
        visit(page, daemon)
        for view in VIEWS:
            page.get_by_role("link", name=view).click()
            expect(page.locator(f".view[data-key={view}] .command").first).to_contain_text(
                "dreamledger "
            )


def test_the_badge_remembers_its_anchor_and_finds_a_forgery(page, story, folder, cli, tmp_path):
    anchors = tmp_path / "anchors.jsonl"
    anchors.write_text(cli("--json", "anchor").out)
    with serving(folder) as daemon:
        visit(page, daemon)
        badge = page.locator("#badge")
        expect(badge).to_contain_text(re.compile("Verified.*anchored"))
        badge.click()
        page.get_by_label("Anchor file").fill(str(anchors))
        page.keyboard.press("Enter")
        expect(badge).to_contain_text(re.compile("Verified.*anchors.jsonl"))
        page.reload()
        expect(badge).to_contain_text(re.compile("Verified.*anchors.jsonl"))
        with database(folder) as db:
            edit = "CAST(replace(CAST(state AS TEXT), 'road', 'path') AS BLOB)"
            db.execute(f"UPDATE stored_events SET state = {edit} WHERE rowid = 2")
        page.reload()
        expect(badge).to_contain_text("Chain broken at #2")
        expect(region(page, "Events")).to_contain_text("damaged")
        expect(page.locator(".bars path").first).to_be_attached()
