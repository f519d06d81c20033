"""The time of a jump to a random position in the debugger, in a short ledger and a long one.

python tests/bench/scrub.py [FOLDER]   Ledgers that FOLDER already holds are used again.
"""

import random
import socket
import statistics
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Thread

import uvicorn
from contenders import workload
from playwright.sync_api import expect

import dreamledger
from dreamledger.adapters.bootstrap import open_engine
from dreamledger.adapters.http.routes import application
from dreamledger.adapters.pool import Pool

sys.path.append(str(Path(__file__).parents[1]))
from web.chromium import launched

SIZES = (10_000, 1_000_000)
VIEWS = ("sessions", "events", "memory", "dreams", "table", "progress", "trees")
JUMPS, UNTIMED = 40, 3

JUMP = """(position) => new Promise((resolve, reject) => {
  const [slider, view] = ["[type=range]", "#view"].map((it) => document.querySelector(it));
  const start = performance.now();
  new MutationObserver((_, observer) => {
    if (view.dataset.position !== `${position}`) return;
    observer.disconnect();
    if (view.innerText.includes("cannot be shown")) reject(new Error(view.innerText));
    resolve(performance.now() - start);  // Reading innerText has forced the layout.
  }).observe(view, { attributes: true });
  slider.value = position;
  slider.dispatchEvent(new Event("input"));
})"""


@contextmanager
def served(folder):
    """The daemon's routes, without its scheduled dream, which would change the ledger."""
    with (
        closing(Pool(lambda: open_engine(folder))) as pool,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = application(pool, {"bench": "owner"}, lambda: server.should_exit)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/#token=bench"
        finally:
            server.should_exit = True
            thread.join()


def main(root):
    rng, pages = random.Random(1), {}
    with ExitStack() as stack:
        browser = stack.enter_context(launched())
        for size in SIZES:
            if not (folder := root / str(size)).exists():
                with dreamledger.open(folder) as ledger:
                    ledger.append(workload(size, keyed=False))
            pages[size] = page = browser.new_page()
            page.goto(stack.enter_context(served(folder)))
            expect(page.locator("#badge")).to_contain_text("Verified", timeout=600_000)
        print(f"| View | {SIZES[0]:,} events | {SIZES[1]:,} events | Ratio |\n|---|--:|--:|--:|")
        for view in VIEWS:
            times = {size: [] for size in SIZES}
            for page in pages.values():
                page.get_by_role("link", name=view).click()
            for _ in range(UNTIMED + JUMPS):  # By turns, so that other load falls on both alike.
                for size, page in pages.items():
                    times[size].append(page.evaluate(JUMP, rng.randrange(1, size)))
            short, long = (statistics.median(times[size][UNTIMED:]) for size in SIZES)
            print(f"| {view.title()} | {short:.0f} ms | {long:.0f} ms | {long / short:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
