"""Folders of Markdown, and one that is kept as Obsidian's users keep theirs."""

import json
from pathlib import Path


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def read(folder):
    files = (it for it in folder.rglob("*") if it.is_file())
    return {it.relative_to(folder).as_posix(): it.read_text("utf-8") for it in files}


def contents(folder):
    """Every file's bytes, but for what a sync keeps to undo itself."""
    files = (it for it in folder.rglob("*") if it.is_file() and ".dreamledger" not in it.parts)
    return {it.relative_to(folder).as_posix(): it.read_bytes() for it in files}


def case(name):
    return json.loads((Path(__file__).parents[1] / "cases" / f"{name}.json").read_text("utf-8"))


def page(body, *properties):
    usual = ["created: 2024-03-02T10:15", "cssclasses:", "  - wide", "publish: false"]
    return "\n".join(["---", *properties, *usual, "---", body, ""])


DAYS = ["Went for a run by the river.", "Sorted the receipts for the [[Taxes]].", "Cooked lentils."]

PAGES = {
    "Areas/Health/Running.md": page("Intervals on Tuesday, and a long run on Sunday."),
    "Areas/Money/Taxes.md": page("Keep the receipts for the taxes.", "tags: [money]"),
    "Recipes/Dal.md": page(
        "\n# Dal\n\n![[dal.jpg|300]]\n\n> [!tip]- Make ahead\n> It keeps for three days.\n\n"
        "## Method\n\nSimmer the ==red== lentils, as in [[Recipes/Stock#Base|stock]]. ^a8kd92"
    ),
    "Recipes/Stock.md": page("Boil the bones. %% Ask\n# not a heading\nthe butcher %% Strain."),
    "Tech/Kubernetes.md": page("It schedules pods onto nodes.", "aliases:", "  - k8s"),
    "Tech/Rules.md": "---\n\nThis page opens with a rule.\n\n# Real\n\nText.\n\n---\n\nEnd.\n",
    "Films/Alien.md": page("A crew meets a creature."),
    "Films/Aliens.md": page("The sequel, with marines."),
    "Films/Monsters, Inc..md": page("Screams power a city."),
    "Templates/Daily.md": page("\n## Log\n\n<% tp.file.cursor() %>"),
    "Untitled.md": "",
    **{
        f"Daily/2024-03-{day:02}.md": page(
            f'\n## Log\n\n{DAYS[day % 3]}\n\n```dataview\nTASK FROM "Areas"\n```'
        )
        for day in range(1, 16)
    },
}
NOT_PAGES = {
    ".obsidian/plugins/calendar/README.md": "A plugin.",
    ".trash/Old.md": "Thrown away.",
    "Attachments/dal.jpg": b"\xff\xd8\xff",
    "Map.canvas": "{}",
}
