import pytest
from playwright.sync_api import expect

from knnviz.scene import sharing
from tests.driver import build_csv
from tests.scenes import generate_scene
from tests.server import APP, Server

APP_WITH_NO_DISK = f"""
import tempfile
def refuse(file):
    raise OSError("An upload was written to disk")
tempfile.SpooledTemporaryFile.rollover = refuse
{APP.read_text()}
"""

FILE = "Id;Größe;Preis;Art\n" + "".join(
    f"{n};{n % 7},5;{n * 10 if n != 3 else 'viel'};{'=SUM(1)' if n % 2 else '<i>b</i>'}\n"
    for n in range(1, 21)
)


def test_a_file_goes_on_the_board_and_to_no_other_visitor(app, visit):
    app.upload(FILE.encode("cp1252")).expect_text("Windows-1252").expect_text('"viel" in row 4')
    app.press("Use these 19 rows").expect_text("standardized").expect_text("Left out 1 of 20 rows")
    assert [axis["name"] for axis in app.frame["picture"]["axes"]] == ["Größe", "Preis"]
    assert len(app.click(3, 100).points) == 20
    assert len(visit().wait_until_ready().points) == 120

    app.upload(b"\x00\x01\x02", "Change the file or columns").expect_text("binary file")
    assert len(app.press_keys("Escape").points) == 20


def test_a_large_upload_stays_off_the_disk(visit, tmp_path):
    (tmp_path / "app.py").write_text(APP_WITH_NO_DISK)
    rows = "".join(f"{n / 7:.60f},{n / 3:.60f},{'ab'[n % 2]}\n" for n in range(15_000))
    with Server(tmp_path / "app.py") as server:
        app = visit(url=server.url).wait_until_ready().upload(rows.encode())
        app.expect_text("Use a stratified sample of 5,000 of 15,000 rows").close_tab()


def test_a_second_file_replaces_the_first(app):
    app.upload(FILE.encode()).press("Use these 19 rows")
    app.upload(b"a,b,c\n1,2,x\n3,5,y\n", "Change the file or columns", "other.csv")
    assert len(app.press("Use these 2 rows").press("Manhattan").points) == 2
    app.expect_text("Data: other.csv")


def test_a_second_file_is_predicted_downloaded_and_drawn(app):
    app.upload(b"a,b,c\n1,2,x\n3,5,y\n").press("Use these 2 rows").fill_field("Type k", 1)
    app.upload(b"B,A\n4.5,3\n,1\n", "Change the file or columns", "new.csv")
    app.expect_text("with the current model").press("Predict new rows", "[role=dialog]")
    app.expect_text("Predicted 1 of 2 rows")
    assert app.download("Download the predictions").read_text("utf-8-sig").splitlines()[1:] == [
        "4.5,3,y,0,1,3,",
        ",1,,,,,No prediction: B is missing.",
    ]
    app.press("Show them on the board").page.reload()
    app.wait_until_ready().expect_text("1 new row")
    assert [[3, 4.5]] in [mark["places"]["at"] for mark in app.list_marks("Discs")]
    app.press("Predict new rows").press("Remove the 1 new row from the board")
    assert len(app.points) == 2 and app.frame["picture"]["panes"][0]["keys"] == []


def paste_cells(app, text):
    """Fills the paste field, and leaves the focus in it."""
    app.page.get_by_label("Or paste cells").fill(text)
    return app


def test_the_dialog_reopens_the_file_of_the_undone_and_redone_scene(app):
    # The two files have the same name, size and columns.
    app.upload(b"a,b,c,kind\n1,2,3,x\n4,5,7,y\n777,9,8,x\n").select_option("Predict", "a")
    app.press("Use these 3 rows")
    app.upload(b"a,b,c,kind\n1,2,3,x\n4,5,7,y\n888,9,8,x\n", "Change the file or columns")
    app.expect_text("888").press("Use these 3 rows")
    for button, cell, target in (("Undo", "777", "a"), ("Redo", "888", "kind")):
        app.press(button).press("Change the file or columns")
        expect(app.page.get_by_role("dialog")).to_contain_text(cell)
        expect(app.page.get_by_role("combobox", name="Predict")).to_have_value(target)
        app.press_keys("Escape")


def test_pasted_cells_are_previewed_before_use_and_survive_a_reload(app):
    app.upload(FILE.encode()).expect_text("Use these 19 rows").wait_until_idle()
    paste_cells(app, "a\tb\tc\n1\t2\tЯ\n3\t4\tЖ").press("Use these 19 rows")
    assert len(app.expect_text("Use these 2 rows").points) == 120
    app.press("Use these 2 rows").page.reload()
    app.wait_until_ready().press("Change the file or columns").expect_text(
        "Use these 2 rows"
    ).expect_text("Ж")


@pytest.mark.slow
def test_a_reload_asks_to_choose_a_file_and_to_paste_large_text(app):
    rows = "".join(f"{n / 7:.40000f}\t{n / 3:.40000f}\t{'ab'[n % 2]}\n" for n in range(4))
    paste_cells(app.press("Load your own data"), rows).press_keys("Control+Enter")
    app.expect_text("Use these 4 rows").press("Use these 4 rows")
    app.press("Change the file or columns").expect_text("Use these 4 rows")
    app.upload(FILE.encode(), None).expect_text("Use these 19 rows").press("Use these 19 rows")
    app.page.reload()
    app.wait_until_ready().press("Change the file or columns").expect_text(
        "To use waren.csv again, choose it above"
    )
    app.press_keys("Escape").press("Undo").press("Change the file or columns").expect_text(
        "paste them above"
    )


@pytest.mark.slow
def test_a_long_file_with_dates_is_sampled_in_tables(visit):
    rows = "".join(f"{n % 9 + 1}/3/2024,{n % 97},{'ab'[n % 5 > 0]}\n" for n in range(50_000))
    app = (
        visit("beyond").wait_until_ready().press("Tables").upload(f"when,x,class\n{rows}".encode())
    )
    app.expect_text("may have the day or the month first").select_option(
        "01/02/2024 is", "1 February"
    )
    label = "Use a stratified sample of 20,000 of 50,000 rows"
    app.expect_text("2024-03-02").expect_text(label).press(label).expect_text("all 2 dimensions")
    assert app.frame["models"][0]["points"] == 20_000
    app.press("Type a query").expect_text("when (days since 2024-03-01)")


def test_the_largest_kind_of_table_survives_a_reload(visit):
    app = visit("beyond").wait_until_ready().press("Tables").upload(build_csv(6000, 199))
    app.expect_text("Use these", timeout=60_000).press("Use these 6,000 rows").fill_field(
        "Type k", 3
    )
    answer = app.frame["models"]
    app.press("Change the file or columns").expect_text("Use these 6,000", timeout=60_000).press(
        "Close"
    )
    app.page.reload()
    assert app.expect_text("all 199 dimensions", timeout=60_000).frame["models"] == answer


def test_the_columns_and_the_file_in_use_stay_when_another_is_refused(app):
    app.upload(b"a,b,c,kind\n1,2,3,x\n4,5,7,y\n7,9,8,x\n").select_option("Predict", "a")
    app.press("Use these 3 rows").upload(b"\x00\x01", "Change the file or columns", "bad.csv")
    app.expect_text("binary").press_keys("Escape").press("Change the file or columns").expect_text(
        "Use these 3 rows"
    )
    expect(app.page.get_by_role("combobox", name="Predict")).to_have_value("a")


def test_a_file_over_the_limit_gets_an_error_and_no_stale_preview(app):
    app.upload(FILE.encode()).expect_text("Use these 19 rows")
    expect(app.page.get_by_text("That file is too large")).to_be_hidden()
    app.upload(b"1,2\n" * 3_300_000, None, "large.csv").expect_text("A table may have up to 10 MB")
    expect(app.page.get_by_text("Use these 19 rows")).to_be_hidden()


def test_a_scene_file_opens_from_the_loading_dialog(app):
    app.upload(sharing.to_file(generate_scene(size=33)), name="scene.json")
    expect(app.board).to_have_attribute("data-points", "33")


def test_the_encoding_and_a_columns_type_can_be_chosen(visit):
    app = visit("beyond").wait_until_ready().press("Tables")
    app.upload("x,y,c\n1,2,кот\n3,4,пёс\n".encode("cp1251")).select_option(
        "Encoding", "1251"
    ).expect_text("кот")
    app.press("Import options").select_option("Columns of categories", "y").expect_text(
        "Use these 2 rows"
    )
    app.page.get_by_text("Preview").or_(app.page.get_by_text("waren.csv")).first.click()
    app.press("Use these 2 rows").expect_text("Gower").expect_text("Prediction:")


def test_target_leakage_and_duplicate_rows_are_reported(visit):
    breeds = [("pug", "dog"), ("lab", "dog"), ("manx", "cat"), ("rex", "cat")]
    rows = "".join(f"{breeds[n % 4][0]},{n * 7 % 41}.5,{breeds[n % 4][1]}\n" for n in range(40))
    app = (
        visit("beyond")
        .wait_until_ready()
        .press("Tables")
        .upload(f"breed,kg,species\n{rows * 2}".encode())
    )
    app.expect_text("Left out: breed").expect_text("repeats 40 rows").press(
        "Drop the repeated rows"
    )
    assert app.press("Use these 40 rows").frame["models"][0]["points"] == 40


def test_rows_keep_their_numbers_from_the_file(visit):
    app = (
        visit("beyond")
        .wait_until_ready()
        .press("Tables")
        .upload(FILE.encode())
        .press("Use these 19 rows")
    )
    app.expect_text("row 4.").fill_field("Make a row the query", 5).expect_text(
        "The true answer for row 5"
    )
    assert app.frame["query"] == [4.5, 40]
    app.fill_field("Make a row the query", 4).expect_text("Row 4 is not among")


def test_every_category_can_be_the_query(visit):
    rows = "".join(f"town {n % 800:03},{n % 7},{'ab'[n % 3 > 0]}\n" for n in range(8100))
    app = (
        visit("beyond").wait_until_ready().press("Tables").upload(f"town,x,class\n{rows}".encode())
    )
    app.press("Use these 8,100 rows").press("Type a query").select_option("town", "town 799")
    assert app.frame["query"][0] == 799


def test_pasted_cells_can_be_ambiguous_and_then_chosen(app):
    cells = app.press("Load your own data").page.get_by_label("Or paste cells")
    cells.fill("a\tb\tc\n1,234\t1\tx\n2,500\t2\ty\n3,100\t5\tx")
    cells.blur()
    app.expect_text("is ambiguous").select_option("Decimal mark", "Comma").press("Use these 3 rows")
    assert app.points[0][:2] == (1.234, 1)


def test_points_can_be_edited_as_a_table(blank):
    blank.click(1, 2).press("Points and classes").press("Edit as a table")
    assert blank.edit_cell(0, 0, "7,25").press("Apply").points == [(7.25, 2, 0)]
    blank.press("Edit as a table").edit_cell(0, 2, "Z").press("Apply").expect_text('no class "Z"')
    blank.edit_cell(0, 1, "9").press("Close").press("Edit as a table").press("Apply")
    expect(blank.page.get_by_role("dialog")).to_have_count(0)
    assert blank.points == [(7.25, 2, 0)]


def test_words_open_on_the_example_and_keep_a_refused_draft(visit):
    app = (
        visit("beyond")
        .wait_until_ready()
        .press("Words")
        .expect_text("2 of the 3 nearest words are class 2")
    )
    distances = app.page.locator(".st-key-alignment td:nth-child(3)").all_inner_texts()
    assert [text[0] for text in distances[1:]] == list("22233334")
    app.fill_field("Query", "ABC").expect_text('"ABC" has 3 characters')
    app.press("Tables").press("Words")
    expect(app.page.get_by_label("Query", exact=True)).to_have_value("ABC")
    app.fill_field("Query", "ABCE").expect_text("Prediction: class 1").press("Undo").expect_text(
        "Prediction: class 2"
    )


def test_tables_share_the_playgrounds_panels(visit):
    app = (
        visit("beyond")
        .wait_until_ready()
        .press("Tables")
        .expect_text("projection")
        .expect_text("at the best k")
    )
    app.fill_field("Make a row the query", 71).expect_text("row 71 is versicolor. It is left out")
    app.fill_field("Type k", 2).expect_text("of the 2 nearest")
    expect(app.page.locator(".st-key-contributions tr.in")).to_have_count(3)
    app.select_option("Data", "Tips: 3 categories").press("Compare with Naive Bayes").expect_text(
        "Naive Bayes says"
    )
    app.press("Arithmetic").expect_text("With smoothing").press("Scores").expect_text("recall")
    app.select_option("Data", "Tips: a mix").expect_text("Gower").expect_text("RMSE")
    app.press("Type a query").select_option("day", "Fri").fill_field("party size", "4,5")
    assert app.frame["query"][1] == 4.5
