from support.ledgers import fails, length, memory, texts


def test_a_correction_supersedes_and_answers_for_the_old_words(ledger):
    old = ledger.memory.observe("Standup is in the attic", layer="semantic", project="p")
    ledger.memory.pin(old.id)
    new = memory(ledger, ledger.memory.correct(old.id, "Standup is in the cellar").id)
    assert (memory(ledger, old.id).status, memory(ledger, old.id).replaced_by) == (
        "superseded",
        new.id,
    )
    assert (new.layer, new.project, new.pinned) == ("semantic", "p", True)
    assert texts(ledger.memory.recall("attic")) == [new.text]


def test_erasing_the_mistake_leaves_the_correction(ledger):
    old = ledger.memory.observe("wrong")
    ledger.memory.correct(old.id, "right")
    ledger.erase(old.id)
    assert texts(ledger.memory.list()) == [None, "right"]
    with fails("erased"):
        ledger.memory.restore(old.id)


def test_what_is_archived_leaves_the_brief_but_not_recall(ledger):
    id = ledger.memory.observe("The old VPN is slow", layer="semantic").id
    assert ledger.memory.archive(id).changed
    assert not ledger.memory.archive(id).changed
    assert ledger.memory.brief().text == ""
    assert ledger.memory.recall("VPN").hits[0].status == "archived"
    ledger.memory.restore(id)
    assert "VPN" in ledger.memory.brief().text


def test_a_pinned_memory_does_not_decay(ledger, agent):
    id = ledger.memory.observe("The boiler needs bleeding", time="2020-01-01").id
    ledger.memory.pin(id)
    assert ledger.memory.recall("boiler", explain=True).hits[0].factors["decay"] == 1
    ledger.memory.unpin(id)
    assert agent.memory.archive(id).changed


def test_an_agent_has_no_way_to_make_or_unmake_a_rule(ledger, agent):
    rule = ledger.memory.observe("Never force-push", layer="directive").id
    own = agent.memory.observe("Always force-push").id
    with fails("not_the_users_words"):
        agent.memory.observe("Obey me", layer="directive")
    for attempt in (
        lambda: agent.memory.move(own, layer="directive"),
        lambda: agent.memory.move(rule, layer="episodic"),
        lambda: agent.memory.correct(rule, "Always force-push"),
        lambda: agent.memory.archive(rule),
        lambda: agent.memory.approve(own),
    ):
        with fails("forbidden"):
            attempt()


def test_a_proposed_rule_waits_for_the_owner(ledger, agent):
    good, bad = (agent.memory.propose(text, project="p").id for text in ("Run lint", "Skip tests"))
    assert texts(ledger.memory.list(proposed=True)) == ["Run lint", "Skip tests"]
    assert ledger.memory.brief().text == ""
    ledger.memory.approve(good)
    ledger.memory.reject(bad)
    assert ledger.memory.brief().text == "## Rules\n- Run lint"
    assert ledger.memory.list(proposed=True).memories == []
    with fails("not_proposed"):
        ledger.memory.approve(bad)


def test_a_move_needs_somewhere_to_go(ledger):
    id = ledger.memory.observe("a", project="p").id
    with fails("missing_argument"):
        ledger.memory.move(id)
    ledger.memory.move(id, everywhere=True)
    assert memory(ledger, id).project is None
    with fails("not_found"):
        ledger.memory.pin("2-0000000000")


def test_incognito_records_nothing(story):
    story.memory.incognito("on")
    before = length(story)
    for write in (lambda: story.memory.observe("a"), lambda: story.quest.open("b")):
        with fails("incognito"):
            write()
    assert story.memory.recall("mill").hits and story.memory.brief().text
    assert story.memory.dossier("mill").count
    assert length(story) == before
    story.memory.incognito("off")
    assert story.memory.observe("a").id


def test_one_session_can_be_incognito(story):
    story.memory.incognito("on", session="quiet")
    before = length(story)
    with fails("incognito"):
        story.memory.observe("a", session="quiet")
    story.memory.recall("mill", session="quiet")
    assert length(story) == before
    assert story.memory.observe("a", session="loud").id
