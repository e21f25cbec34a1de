"""The built-in data sets and their titles, by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from knnviz.data import examples, sentences, words
from knnviz.data.bundled import CREDITS, load_bundled_set
from knnviz.data.dataset import Dataset
from knnviz.data.generators import GENERATORS

OWN = "own"  # The source's name for a user's table.
WORDS, SENTENCES, DIGITS = "words", "sentences", "digits"


@dataclass(frozen=True)
class FixedSet:
    """A built-in data set that is loaded, not generated."""

    title: str
    load: Callable[[], Dataset]
    credit: str = ""
    on_board: bool = True


def _define_bundled_set(
    title: str, name: str, features: str, target: str, *query: float
) -> FixedSet:
    load = partial(load_bundled_set, name, features, target, tuple(map(float, query)) or None)
    return FixedSet(title, load, CREDITS[name], on_board=len(features.split()) <= 2)


def _load_words() -> Dataset:
    return replace(words.from_words(words.EXAMPLE, words.EXAMPLE_QUERY), k=3)


_IRIS_FEATURES = "sepal_length sepal_width petal_length petal_width"

FIXED_SETS = {
    "people": FixedSet("Regression: seven people", examples.create_people_set, "Made-up people."),
    "iris": _define_bundled_set(
        "Real: iris flowers", "iris", "petal_length petal_width", "species", 4.9, 1.6
    ),
    "gapminder": _define_bundled_set(
        "Real: countries", "gapminder", "gdpPercap lifeExp", "continent", 12000, 58
    ),
    "tips": _define_bundled_set("Real: restaurant tips", "tips", "total_bill", "tip", 32),
    "blank": FixedSet("Blank board", partial(examples.from_rows, [])),
    "iris-table": _define_bundled_set(
        "Iris: 4 numbers", "iris", _IRIS_FEATURES, "species", 6, 2.9, 4.9, 1.6
    ),
    "gapminder-table": _define_bundled_set(
        "Countries: 3 numbers", "gapminder", "gdpPercap lifeExp pop", "continent"
    ),
    "tips-categories": _define_bundled_set("Tips: 3 categories", "tips", "sex smoker day", "time"),
    "tips-table": _define_bundled_set(
        "Tips: a mix", "tips", "total_bill size sex smoker day time", "tip", 30, 3, 0, 1, 0, 1
    ),
    # All 30 features would not fit in a link.
    "tumors": _define_bundled_set(
        "Tumors: 3 numbers", "tumors", "mean_radius mean_texture mean_smoothness", "diagnosis"
    ),
    WORDS: FixedSet("Words", _load_words, on_board=False),
    SENTENCES: FixedSet("Sentences", sentences.load_example, on_board=False),
}
BOARD_TITLES = {name: generator.title for name, generator in GENERATORS.items()} | {
    name: entry.title for name, entry in FIXED_SETS.items() if entry.on_board
}
TABLE_TITLES = {
    name: entry.title
    for name, entry in FIXED_SETS.items()
    if not entry.on_board and name not in (WORDS, SENTENCES)
}


# The board's thumbnails. The featured ones are generated, since a real data set imports pandas.
FEATURED = ("moons", "blobs", "spirals", "wave")
_PREFIXES = {"Classes": "", "Regression": "Regression", "Real data": "Real"}
GROUPS = {
    group: [name for name, title in BOARD_TITLES.items() if title.rpartition(": ")[0] == prefix]
    for group, prefix in _PREFIXES.items()
}


def get_short_title(name: str) -> str:
    """Return the title of the data set `name`, without its group prefix.

    >>> get_short_title("hills"), get_short_title("xor")
    ('Hill and dip', 'XOR')
    """
    title = BOARD_TITLES[name].rpartition(": ")[2]
    return title[0].upper() + title[1:]
