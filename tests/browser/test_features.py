"""Choosing a table's features, by hand and by forward selection."""

from tests.driver import build_csv


def test_selected_features_survive_a_reload_and_can_be_undone(visit):
    visitor = visit("beyond").wait_until_ready().press("Tables").upload(build_csv(10_100, 4))
    visitor.page.get_by_role("button", name="Use").last.click()
    visitor.expect_text("Change the file or columns").wait_until_idle()
    visitor.press("Features").press("f3", ".st-key-controls").expect_text("Using 3 of 4 features")
    visitor.press("Tuning").press("Select features").expect_text("on a sample of 5,000 rows")
    visitor.press("Use the best subset (1 feature)").expect_text("Using 1 of 4 features")
    visitor.page.reload()
    visitor.wait_until_ready().expect_text("Using 1 of 4 features")
    visitor.press("Undo").expect_text("Using 3 of 4 features")
