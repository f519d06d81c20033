"""An order book as a domain of your own. Run it, or name it under `plugins` in config.toml."""

import tempfile
from collections.abc import Iterator

from msgspec import Struct

import dreamledger
from dreamledger import extend as dl


class OrderPlaced(dl.Event, frozen=True):
    wire = "order.placed"  # Stored for good. The customer's note is text, and can be erased.
    number: str
    cents: int


class OrderPaid(dl.Event, frozen=True):
    wire = "order.paid"
    number: str
    cents: int


class Order(Struct, frozen=True):
    due: int


class OrderBook(dl.State):
    orders: dl.Shelf[str, Order]


def placed(state: OrderBook, event: OrderPlaced, stamp: dl.Stamp) -> None:
    state.orders[event.number] = Order(event.cents)


def paid(state: OrderBook, event: OrderPaid, stamp: dl.Stamp) -> None:
    if order := state.orders.find(event.number):
        state.orders[event.number] = Order(order.due - event.cents)


class Pay(dl.Arguments, frozen=True):
    number: dl.Handle
    cents: int


class Place(Pay, frozen=True):
    note: dl.Text | None = None


def decide_place(state: OrderBook, command: Place, call: dl.CommandContext) -> list[dl.Draft]:
    if state.orders.find(command.number):
        raise dreamledger.Refused("exists", f"There is already an order {command.number}.")
    texts = {"note": command.note} if command.note else None
    return [dl.Draft(OrderPlaced(command.number, command.cents), texts)]


def decide_pay(state: OrderBook, command: Pay, call: dl.CommandContext) -> list[dl.Draft]:
    order = state.orders.find(command.number)
    if order is None or not 0 < command.cents <= order.due:
        raise dreamledger.Refused("not_due", f"Order {command.number} does not owe that.")
    return [dl.Draft(OrderPaid(command.number, command.cents))]


class Orders(dl.Operations, group="order"):
    """Take orders and payments."""

    place = dl.writes(Place, dl.deciding(decide_place, dl.created), "Take an order.")
    pay = dl.writes(Pay, dl.deciding(decide_pay, dl.created), "Take a payment.")


class Takings(dl.Projection):
    name, columns = "takings", "number TEXT, cents BIGINT"

    def process_event(
        self, event: dl.Event, texts: dl.Texts, state: OrderBook
    ) -> Iterator[dict[str, object]]:
        if isinstance(event, OrderPaid):
            yield {"number": event.number, "cents": event.cents}


DOMAINS = [dl.Domain("order", OrderBook, {OrderPlaced: placed, OrderPaid: paid}, [Orders])]
PROJECTIONS = [Takings()]

if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        dreamledger.open(folder, domains=DOMAINS, projections=PROJECTIONS) as ledger,
    ):
        orders = Orders(ledger)  # The same as ledger.order, and typed.
        order = orders.place("A7", 1400, note="Ring twice")
        orders.pay("A7", 400)
        orders.pay("A7", 1000)
        print("Paid off at", ledger.bisect("A7.due == 0").position)
        print("Due at #3:", ledger.sql("select due from orders", at=3).rows)
        print("Taken:", ledger.sql("select sum(cents) from takings").rows)
        print("Erased:", len(ledger.erase(order.id).erased), "Verifies:", ledger.verify().ok)
