"""Whole jobs on the page: reading a session, mending a memory, following a game."""

import re
import shlex

from playwright.sync_api import expect
from web.looking import MARKUP, button, hp, region, visit

from support.daemon import serving
from support.ledgers import database, hurt, position
from support.processes import run_here
from support.transcripts import claude, save
from support.work import bash, edit, records


def two_sessions(ledger, tmp_path):
    begun = [["prompt", "Fix the total"], edit("cart.py", "b: 1", "b: 2")]
    claim = f"All tests pass.\n\n- **done** {MARKUP} [go](javascript:alert(1))"
    first = [*begun, bash("pytest", "1 failed", False), ["reply", claim]]
    task = {"type": "tool_use", "id": "t9", "name": "Agent", "input": {"prompt": "Look about"}}
    result = {"type": "tool_result", "tool_use_id": "t9", "content": "Found"}
    inner = claude(91, "assistant", "It is in the cellar", "first", isSidechain=True, agentId="a1")
    save(
        tmp_path / "in" / "first.jsonl",
        *records(first, "first"),
        claude(90, "assistant", [task], "first"),
        claude(92, "user", [result], "first", toolUseResult={"agentId": "a1"}),
    )
    save(tmp_path / "in" / "first" / "subagents" / "agent-a1.jsonl", inner)
    save(tmp_path / "in" / "second.jsonl", *records([*begun, ["prompt", "Zebra"]], "second"))
    ledger.memory.ingest(tmp_path / "in")


def test_a_session_is_found_read_compared_and_exported(page, ledger, folder, tmp_path):
    two_sessions(ledger, tmp_path)
    with serving(folder) as daemon:
        visit(page, daemon)
        listed = region(page, "Sessions").get_by_role("button")
        expect(listed).to_have_count(2)
        page.get_by_label("Search sessions").fill("zebra")
        expect(listed).to_have_count(1)
        page.get_by_label("Search sessions").fill("")
        listed.filter(has_text="1 failed").click()

        read = region(page, "Transcript")
        expect(read.locator("ins")).to_be_hidden()
        read.locator("summary", has_text="cart.py").click()
        expect(read.locator("ins")).to_have_text("+b: 2")
        expect(read.locator("summary", has_text="pytest")).to_contain_text("failed")
        read.locator("summary", has_text="subagent").click()
        expect(read.get_by_text("It is in the cellar")).to_be_visible()
        reply = read.locator(".spoken", has_text="All tests pass")
        expect(reply.get_by_role("note")).to_contain_text("The audit")
        expect(reply.locator("li strong")).to_have_text("done")
        expect(reply.locator(".markdown :is(img, script, a)")).to_have_count(0)

        with page.expect_download() as saved:
            button(page, "Export as a page").click()
        assert "Fix the total" in saved.value.path().read_text()
        button(page, "Compare with…").click()
        listed.filter(has_not_text="1 failed").click()
        expect(region(page, "Comparison")).to_contain_text("They part after 2 steps")

        page.get_by_role("link", name="Events").click()
        page.get_by_title("Session second").click()
        expect(region(page, "Transcript")).to_contain_text("Zebra")


def test_a_memory_is_corrected_moved_archived_restored_and_erased(page, ledger, folder, cli):
    old = ledger.memory.observe("The port is 8080.", layer="semantic").id
    with serving(folder) as daemon:
        visit(page, daemon, f"view=memory&memory={position(old)}")
        panel, dialog = page.get_by_role("complementary"), page.get_by_role("dialog")
        expect(panel).to_contain_text(old)
        button(panel, "Correct").click()
        dialog.get_by_label("Its words").fill("The port is 9090.")
        button(dialog, "Save").click()
        expect(panel).to_contain_text(re.compile("9090.*It replaced.*8080"))
        button(panel, "Move").click()
        dialog.get_by_label("Layer").select_option("reference")
        dialog.get_by_label("Project").fill("shop")
        button(dialog, "Move").click()
        expect(panel).to_contain_text(re.compile("reference.*shop"))
        for deed, then in ("Pin", "Unpin"), ("Unpin", "Pin"), ("Archive", "Restore"):
            button(panel, deed).click()
            expect(button(panel, then)).to_be_visible()
        button(panel, "Restore").click()
        expect(button(panel, "Archive")).to_be_visible()
        shown = panel.get_by_role("heading", level=2).inner_text().removeprefix("Memory ")
        assert cli("memory", "pin", shown).status == 0
        expect(button(panel, "Unpin")).to_be_visible()
        button(panel, "Erase").click()
        button(dialog, "Erase for good").click()
        expect(page.locator("#view")).not_to_contain_text("9090")


def test_a_settled_dispute_is_taken_back_and_a_new_dream_is_shown(page, demo):
    visit(page, demo, "view=memory")
    waiting = region(page, "To review")
    button(waiting.locator(".side", has_text="2 silver"), "Keep this").click()
    button(waiting, "Take it back").click()
    button(waiting.locator(".side", has_text="5 silver"), "Keep this").click()
    expect(waiting).to_contain_text("You set aside")

    page.get_by_role("link", name="Dreams").click()
    dispute = page.get_by_role("article", name="dispute")
    dreams = (demo.call("dream.show", id=it["id"]) for it in demo.call("dream.journal")["dreams"])
    [(dream, change)] = [
        (it["id"], each["id"])
        for it in dreams
        for each in it["changes"]
        if each["kind"] == "dispute"
    ]
    assert demo.request("/api/v1/ops/dream.undo", {"id": change})[1]["error"]["code"] == "settled"
    page.goto(f"{demo.url}/#view=dreams&dream={dream}")
    expect(dispute).to_contain_text("settled since")
    button(dispute, "Take it back").click()
    expect(button(dispute, "Undo")).to_be_visible()
    button(page, "Dream now").click()
    expect(dispute).to_have_count(0)


def test_a_player_follows_one_game_across_sessions(page, ledger, agent, folder):
    table = ledger.table
    for evening in range(3):
        table.open("keep")
        if not evening:
            table.spawn("Ogre")
            table.add("ash", max_hp=90, ac=10)
        table.attack("Ogre", "ash", "Greatclub")
        for line in range(3):
            table.narrate(f"Passage {'abc'[evening]}{'xyz'[line]} is told.")
        if evening < 2:
            table.close()
    left = table.state().creatures["ash"].hp
    hurt(agent, "ash", 1)
    hurt(agent, "ash", 2)
    table.open("other")
    page.set_viewport_size({"width": 360, "height": 740})
    with serving(folder) as daemon:
        page.goto(f"{daemon.url}/player#token={daemon.tokens['player']}")
        button(page, "Read earlier").click()
        expect(region(page, "The story").get_by_role("listitem")).to_have_count(9)
        tops = [
            it.bounding_box()["y"]
            for it in (region(page, "The story"), hp(page, "ash"), hp(page, "Ogre"))
        ]
        assert tops == sorted(tops)
        expect(hp(page, "Ogre")).to_have_text("unhurt")
        attacks = region(page, "Rolls").get_by_role("listitem").filter(has_text="Ogre attack → ash")
        expect(attacks.filter(has_text="verified")).to_have_count(2)

        rulings = region(page, "Rulings for you to answer")
        expect(rulings).to_contain_text(re.compile(r"ash takes 1 \w+ damage"))
        button(rulings, "Accept").first.scroll_into_view_if_needed()
        box = button(rulings, "Accept").first.bounding_box()
        page.mouse.click(box["x"] + 5, box["y"] + 5)
        expect(hp(page, "ash")).to_have_text(f"{left - 1}/90 HP")
        table.close(campaign="keep")
        expect(rulings).to_contain_text("when the next session opens")
        expect(rulings.get_by_role("button")).to_have_count(0)
        expect(page.get_by_role("heading", name="keep")).to_be_visible()
        expect(region(page, "The story")).to_contain_text("Passage cz")


def test_a_double_tap_answers_one_ruling(page, ledger, agent, folder):
    ledger.table.open("keep")
    ledger.table.add("ash", max_hp=20, ac=10)
    for amount in (1, 2):
        hurt(agent, "ash", amount)
    with serving(folder) as daemon:
        page.goto(f"{daemon.url}/player#token={daemon.tokens['player']}")
        page.clock.install()
        page.clock.pause_at(4e9)
        box = button(page, "Accept").first.bounding_box()
        for _ in range(2):
            page.mouse.click(box["x"] + 5, box["y"] + 5)
            expect(hp(page, "ash")).to_have_text("19/20 HP")
        page.wait_for_timeout(300)
        assert len(ledger.table.state().rulings) == 1


def test_each_campaign_has_its_own_audit_and_every_creature_a_line(page, ledger, folder):
    ledger.table.open("a")
    ledger.table.spawn("Wolf", count=10)
    ledger.table.open("b")
    ledger.table.add("odo", max_hp=9, ac=9, campaign="b")
    ledger.table.damage("odo", amount=1, type="fire", ruling=True, reason="embers", campaign="b")
    with serving(folder) as daemon:
        visit(page, daemon, "view=table")
        expect(region(page, "Hit points over time")).to_contain_text("Wolf 10")
        ledger.table.close(campaign="a")
        expect(region(page, "Audit")).to_contain_text("clean")
        expect(region(page, "Audit")).not_to_contain_text("embers")


def test_damage_leaves_the_rest_and_turns_the_badge(page, ledger, folder):
    for text in ("The road is long.", "The inn is warm."):
        ledger.memory.observe(text)
    with serving(folder) as daemon:
        visit(page, daemon, "view=trees")
        expect(page.locator("#badge")).to_contain_text("Verified")
        with database(folder) as db:
            edit = "CAST(replace(CAST(state AS TEXT), 'road', 'path') AS BLOB)"
            db.execute(f"UPDATE stored_events SET state = {edit} WHERE rowid = 2")
        page.get_by_role("link", name="Memory").click()
        expect(region(page, "Memories")).to_contain_text("The inn is warm.")
        expect(page.get_by_role("alert")).to_contain_text(re.compile("#2.*salvage"))
        expect(page.locator("#badge")).to_contain_text("Chain broken")


def test_the_first_hints_fill_this_ledger(page, tmp_path):
    with serving(folder := tmp_path / "my ledger") as daemon:
        visit(page, daemon)
        expect(page.locator("#ledger")).to_have_text(str(folder))
        for view in ("memory", "table", "progress", "trees"):
            page.get_by_role("link", name=view).click()
            hint = page.locator(f".view[data-key={view}] .command").first
            line = hint.inner_text()
            assert run_here(*shlex.split(line)[1:]).status == 0
            expect(page.locator("#view")).not_to_contain_text(line)


def test_the_handle_drags_from_anywhere_and_the_timeline_zooms(page, demo):
    visit(page, demo, "view=events")
    for handle in (".playhead", ".dream-mark >> nth=0"):
        box = page.locator(handle).bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2 + 3, box["y"] + 2)
        page.mouse.down()
        page.mouse.move(640, box["y"] + 2, steps=4)
        page.mouse.up()
        expect(page).to_have_url(re.compile(r"view=events&at=\d+"))
        button(page, "Live").click()
        expect(page).not_to_have_url(re.compile("at="))
    button(page, "Zoom in").click()
    first = int(re.match(r"#(\d+)", page.locator(".stretch").inner_text())[1])
    page.locator(".track").click(position={"x": 1, "y": 40})
    expect(page.locator("#view")).to_have_attribute("data-position", str(first))
    expect(page.locator(".caption time")).to_contain_text(re.compile(r"20\d\d"))


def test_signing_in_elsewhere_keeps_a_shared_moment(page, demo):
    page.goto(f"{demo.url}/#view=table&at=130")
    expect(page.get_by_label("Token")).to_be_visible()
    other = page.context.new_page()
    other.goto(f"{demo.url}/#token={demo.tokens['owner']}")
    expect(other.locator("#view")).to_have_attribute("data-position", "130")


def test_a_diff_is_in_words(page, demo):
    visit(page, demo, "view=diff&a=1&b=170")
    expect(region(page, "dreamt change")).to_contain_text("Why: ")
    assert not re.search("new change|declaration|commitment|moment", page.inner_text("#view"))


def test_a_saga_is_a_story_and_a_lesson(page, ledger, folder):
    ledger.saga.generate("mole", success=False, log=["OSError: cannot open C:\\data\\it's.txt"])
    with serving(folder) as daemon:
        visit(page, daemon, "view=progress")
        sagas = region(page, "Sagas")
        expect(sagas).to_contain_text(re.compile(r"What happened.*C:\\data\\it's.*The lesson"))
        assert "PERTURBO" not in sagas.inner_text()


def test_a_vault_is_unfolded_searched_read_and_tidied(page, ledger, folder, tmp_path):
    vault = tmp_path / "vault"
    long = f"Top line\n\n## Steps\n\n- one\n- two\n\n{'word ' * 300}end {MARKUP}\n"
    files = {f"Area {n}/Deep/Page {n}.md": f"About subject{n}.\n" for n in range(18)}
    files |= {"Area 3/Soup.md": long, "Area 4/Copy.md": "The very same words, twice over.\n"}
    files["Area 7/Deep/Page 7.md"] += "See [[soup#Steps|the recipe]].\n"
    files["Area 4/Copy 1.md"] = files["Area 4/Copy.md"]
    for name, text in files.items():
        (vault / name).parent.mkdir(parents=True, exist_ok=True)
        (vault / name).write_text(text)
    tree = ledger.call("tree.import", folder=str(vault))["id"]
    ledger.tree.dream(tree, force=True)
    with serving(folder) as daemon:
        visit(page, daemon, "view=trees")
        proposed = region(page, "Proposed")
        expect(proposed).to_contain_text("as a copy of")
        button(proposed, "Accept").click()
        expect(proposed).to_have_count(0)

        outline, node = region(page, "Outline"), page.get_by_role("article", name="Node")
        expect(outline.get_by_role("listitem")).to_have_count(18)
        button(outline, "Unfold Area 3").click()
        outline.get_by_role("link", name="Soup").click()
        expect(node.locator(".markdown li")).to_have_text(["one", "two"])
        expect(node).to_contain_text(f"word end {MARKUP}")
        page.reload()
        expect(outline.get_by_role("link", name="Soup")).to_have_attribute("aria-current", "true")

        button(node, "Move").click()
        expect(page.get_by_role("radio")).to_have_count(19)
        page.get_by_label("Type a name").fill("area 17 deep")
        page.get_by_label("Area 17 › Deep", exact=True).check()
        button(page, "Put it there").click()
        expect(node).to_contain_text("Area 17 › Deep")
        page.get_by_label("Search this tree").fill("subject7")
        outline.get_by_role("link", name="Page 7").click()
        expect(node).to_contain_text("About subject7.")
        node.get_by_role("link", name="the recipe").click()
        expect(node).to_contain_text("Top line")
