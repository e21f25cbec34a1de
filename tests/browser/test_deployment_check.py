"""The page "Check this deployment", behind the stand-in for Community Cloud's proxy."""

import pytest
from playwright.sync_api import expect

from knnviz.scene.sharing import MAX_LINK_LENGTH
from tests.cloud import Cloud, CloudVisitor

PREVIEW, JOIN, POLL = "Previews of a drag", "The join page", "A poll of 20 seconds"
QUERY_LINK, FRAGMENT_LINK = "A long link with a query string", "A long link with a fragment"


@pytest.fixture
def owner(visit, server):
    """A visitor on the check page, whose HTTP errors are expected."""
    with Cloud(server) as cloud:
        visitor = visit(url=f"{cloud.url}/check", kind=CloudVisitor)
        yield visitor
        visitor.close_tab()
    visitor.errors[:] = [error for error in visitor.errors if "Failed to load" not in error]


def expect_result(owner, title, text, timeout=None):
    status = owner.page.get_by_role("region", name=title).get_by_role("status")
    expect(status).to_contain_text(text, timeout=timeout)


def test_working_routes_and_a_first_visit_by_a_long_link_pass(owner):
    for title in (PREVIEW, JOIN, QUERY_LINK):
        expect_result(owner, title, "Works.")
    expect_result(owner, POLL, "Checking")
    link = owner.page.get_by_role("link", name="Open the test link").get_attribute("href")
    assert len(link) == MAX_LINK_LENGTH and "/~/+" not in link
    owner.context.clear_cookies()
    owner.context.pages[-1].goto(link)
    expect_result(owner, FRAGMENT_LINK, "Works.")
    owner.context.pages[-1].goto(link.partition("#")[0])
    expect_result(owner, FRAGMENT_LINK, "Fails. 0 of the fragment's")


def test_each_blocked_request_fails_with_its_cause(owner):
    route = owner.context.route
    route("**/knnviz/preview", lambda route: route.fulfill(status=403, body="Forbidden"))
    route("**/join", lambda route: route.fulfill(status=303, headers={"Location": "/-/login"}))
    route("**/knnviz/class/check", lambda route: route.abort())
    route("**/check?s=*", lambda route: route.fulfill(status=414))
    owner.page.reload()
    expect_result(owner, PREVIEW, "Fails. The response did not come from the app.")
    expect_result(owner, JOIN, "Fails. The request was redirected")
    expect_result(owner, POLL, "Fails. The connection failed.")
    expect_result(owner, QUERY_LINK, "Fails. The response had HTTP status 414.")


@pytest.mark.slow
def test_a_full_length_poll_passes(owner):
    expect_result(owner, POLL, "Works.", timeout=60_000)
