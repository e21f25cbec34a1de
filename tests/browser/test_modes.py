from playwright.sync_api import expect

from knnviz.drawing import palette


def test_a_split_holds_points_out(app):
    app.press("Validation").select_option("Validation method", "Train / validation split").click(
        1, 1
    )
    held = app.press("Held out", "knn-toolbar").click(2, 1).frame["picture"]["points"]["held"]
    assert (sum(held[:120]), held[120:]) == (24, [0, 1])
    assert not any(held[row] for row in app.frame["picture"]["panes"][0]["neighbors"])


def test_a_ringed_mistake_explains_itself(app):
    rings = app.press("Scores").press("Validation", ".st-key-view-rings").list_marks("Discs")[0]
    row, predicted = rings["places"]["at"][0], palette.CLASS_COLORS.index(rings["pen"]["stroke"])
    app.press("Ask").click(*app.points[row][:2]).expect_text("It is left out")
    expect(app.board).to_have_attribute("data-prediction", "AB"[predicted])
    app.press("Training").expect_text("It is left out").click(*app.points[row][:2]).expect_text(
        "its own neighbor"
    )
    assert app.frame["picture"]["panes"][0]["neighbors"][0] == row


def test_regression_values_can_be_set(app):
    app.select_option("Data", "Regression: seven people").expect_text(
        "Predicted weight (kg): 72.67"
    )
    app.page.locator("knn-toolbar input").fill("90")
    app.press("Set value").click(6, 40).expect_text("Predicted weight (kg): 82.67")
    app.select_option("Data", "Regression: wave").press("Clear the board").press("Add").click(
        2, 3
    ).click(8, 7)
    app.expect_text("Predicted y: 5")


def test_both_boards_follow_an_edit_to_either(app):
    app.press("Compare").press("kNN").press("Display").press("Dots where models disagree")
    app.expect_text("disagree:").click(1, 1, pane=1)
    for board in app.page.get_by_test_id("board").all():
        expect(board).to_have_attribute("data-points", "121")
    app.expect_text("k = 1, Euclidean").press("Naive Bayes").press("Arithmetic").expect_text(
        "posterior"
    )
