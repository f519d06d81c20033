from support.ledgers import fails, length


def notes(count, **more):
    return [
        {"op": "memory.observe", "text": f"note {n}", "key": f"{n}", **more} for n in range(count)
    ]


def test_a_second_run_adds_nothing(ledger):
    assert ledger.append(notes(1200)).events == 1200
    again = ledger.append(notes(1201))
    assert (again.repeated, again.events, again.position) == (1200, 1, 1202)


def test_a_key_repeated_inside_one_file_counts_once(ledger):
    assert ledger.append(notes(3) * 2).repeated == 3


def test_a_late_refusal_undoes_everything_before_it(ledger):
    ledger.memory.observe("kept")
    digest = ledger.replay().digest
    with fails("not_found", "operation 3001"):
        ledger.append([*notes(3000), {"op": "quest.complete", "id": "9-x"}])
    assert (length(ledger), ledger.replay().digest) == (2, digest)
    assert len(ledger.memory.list().memories) == 1
    assert ledger.append(notes(3000)).repeated == 0
    assert ledger.doctor().ok


def test_each_operation_sees_the_ones_before(ledger):
    blow = {"op": "table.damage", "target": "ash", "amount": 3, "type": "cold"}
    ledger.append(
        [
            {"op": "table.open", "campaign": "keep"},
            {"op": "table.add", "name": "ash", "max_hp": 10, "ac": 10},
            *[blow | {"ruling": True, "reason": "frost"}] * 2,
            *notes(2, project="p"),
        ]
    )
    assert ledger.table.state().creatures["ash"].hp == 4
    assert len(ledger.log(type="memory.project_named").events) == 1


def test_only_plain_writes_can_be_appended(story):
    for operation in ({"op": "memory.list"}, {"op": "ledger.erase", "id": "2"}):
        with fails("not_appendable", "operation 1"):
            story.append([operation])
