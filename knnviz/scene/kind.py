"""The kinds of scene. Code checks the kind, instead of counting columns, ranges or classes."""

from enum import StrEnum


class Kind(StrEnum):
    CLASSES = "classes"  # On the board: two features and a class.
    CURVE = "curve"  # On the board: one feature, with its value as the height.
    SURFACE = "surface"  # On the board: two features, with the value as a color.
    CLASS_TABLE = "class table"
    VALUE_TABLE = "value table"
    # Each of these has the name of its source.
    WORDS = "words"
    SENTENCES = "sentences"
    DIGITS = "digits"

    @classmethod
    def from_data(cls, feature_count: int, has_classes: bool, on_board: bool, source: str) -> Kind:
        """Return the kind for newly loaded data, whose source is named `source`."""
        if not on_board and source in (cls.WORDS, cls.SENTENCES, cls.DIGITS):
            return cls(source)
        if not on_board:
            return cls.CLASS_TABLE if has_classes else cls.VALUE_TABLE
        return cls.CLASSES if has_classes else cls.CURVE if feature_count == 1 else cls.SURFACE

    @property
    def on_board(self) -> bool:
        return self in (Kind.CLASSES, Kind.CURVE, Kind.SURFACE)

    @property
    def is_table(self) -> bool:
        return self in (Kind.CLASS_TABLE, Kind.VALUE_TABLE)

    @property
    def has_live_query(self) -> bool:
        """Whether board frames show the query and its neighbors, so that the page need not."""
        return self.on_board or self is Kind.DIGITS

    @property
    def is_regression(self) -> bool:
        return self in (Kind.CURVE, Kind.SURFACE, Kind.VALUE_TABLE)

    @property
    def shadings(self) -> tuple[str, ...]:
        """The values of `View.shading` that this kind supports."""
        if self is Kind.CURVE:
            return ("regions", "none")
        if self.is_regression:
            return ("regions", "density", "none")
        return ("regions", "share", "density", "none")
