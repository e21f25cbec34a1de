import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

from knnviz import KNNRegressor, link

PETS = pd.DataFrame({"kg": [4, 5, 20, 30], "cm": [25, 30, 50, 60]})


def test_a_link_from_a_notebook_opens_on_the_board(visit, server):
    address = link(KNeighborsClassifier(3, p=1), PETS, ["cat", "cat", "dog", "dog"], server.url)
    app = visit(url=address).wait_until_ready().expect_text("Prediction: dog")
    assert app.board.get_attribute("data-points") == "4"


def test_a_wider_table_opens_beyond_2d(visit, server):
    table = PETS.assign(coat=["long", None, "short", "long"])
    app = visit(url=link(KNNRegressor(1, "gower"), table, [1, 2, 3, 4.25], server.url))
    assert "/beyond" in app.expect_text("4.25").page.url
