"""Ways to find things on the page."""

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=\"document.title='taken'\"><script>document.title='taken'</script>"


def visit(page, daemon, address=""):
    page.goto(f"{daemon.url}/#token={daemon.tokens['owner']}&{address}")
    expect(page.locator("#view")).to_have_attribute("aria-busy", "false")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def hp(page, name):
    return page.get_by_role("article", name=name).locator(".hp")
