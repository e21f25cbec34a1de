"""The page's report of its pending work, on which every other browser test relies."""

from tests.relay import Relay

ROUND_TRIP_SECONDS = 0.4


def test_nothing_changes_after_the_page_is_idle_on_a_slow_network(visit, server):
    with Relay(server, round_trip=ROUND_TRIP_SECONDS) as relay:
        app = visit(url=relay.url).wait_until_ready()
        panels = app.page.locator(".st-key-panels")
        # An edit's panels follow in a second round trip. A control's change makes two runs.
        for act in (lambda: app.click(1, 1), lambda: app.press("Manhattan")):
            previous_text = panels.text_content()
            act()
            text, byte_count = panels.text_content(), relay.downloaded_bytes
            assert text != previous_text
            app.page.wait_for_timeout(2000 * ROUND_TRIP_SECONDS)
            assert (panels.text_content(), relay.downloaded_bytes) == (text, byte_count)
        app.close_tab()
