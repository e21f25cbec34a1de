"""The session state, scenes aside, that the browser stores and that survives a reload.

The field names are the stored keys.
"""

from typing import Annotated, Any

from msgspec import field

from knnviz.classroom.answer_counting.rounds import MAX_POINTS_PER_PHONE
from knnviz.data.limits import MAX_BANK_SEED, MAX_BANK_VARIANTS, MAX_VARIANTS
from knnviz.lessons.answers import Guess
from knnviz.lessons.experiments import EXHIBIT_NOISE_COUNTS
from knnviz.lessons.practice.kinds import DEFAULT_WORKSHEET_KINDS, PRINTABLE_KINDS
from knnviz.lessons.practice.progress import Practice
from knnviz.scene.options import Lock, Options, Seed, Text, one_of, within


class ImportSettings(Options, frozen=True):
    """The settings for importing a file. A field that is None takes the app's suggestion."""

    title: Text
    size: int
    options: dict[str, Any] = field(default_factory=dict)  # Of `ReadOptions`.
    target: Text | None = None
    is_regression: bool | None = None
    features: tuple[Text, ...] | None = None
    keeps_missing: bool = True
    drops_repeats: bool = False
    names: Text | None = None  # The column that names the rows. "" is none.
    checksum: int = 0  # CRC-32 of the file's bytes.
    file_columns: tuple[Text, ...] = ()  # Set on import, to match a later file that has no header.

    @property
    def file_id(self) -> str:
        """The ID of the file's contents, which uploads.js computes too."""
        return f"{self.size}-{self.checksum}" if self.checksum else f"{self.size} {self.title}"


class ShareSettings(Options, frozen=True):
    """The settings that a shared link applies to its scene."""

    locks: tuple[Lock, ...] = ()
    hidden: bool = False


class WorksheetSettings(Options, frozen=True):
    """The settings of the Worksheets dialog."""

    kinds: tuple[Annotated[str, one_of(*PRINTABLE_KINDS)], ...] = DEFAULT_WORKSHEET_KINDS
    variants: Annotated[int, within(1, MAX_VARIANTS)] = 4
    seed: Seed = 0


class QuestionBankSettings(Options, frozen=True):
    """The settings of the Question bank dialog."""

    kinds: tuple[Annotated[str, one_of(*PRINTABLE_KINDS)], ...] = DEFAULT_WORKSHEET_KINDS
    variants: Annotated[int, within(1, MAX_BANK_VARIANTS)] = 25  # Fits PHP's 2 MB upload limit.
    seed: Annotated[int, within(0, MAX_BANK_SEED)] = 0


class StepProgress(Options, frozen=True, omit_defaults=True):
    """The guess for one lesson step, and whether its answer is revealed."""

    is_revealed: bool = False
    guess: Guess = ()


class SlideState(Options, frozen=True, omit_defaults=True):
    """The current lesson and step, and the user's progress."""

    lesson: Text = ""  # A built-in or user lesson's name. Any other value means the first lesson.
    step: int = 1
    digest: int = 0  # Of the step that the guess and the reveal belong to.
    is_revealed: bool = False
    guess: Guess = ()
    noise: Annotated[int, within(0, EXHIBIT_NOISE_COUNTS[-1])] = EXHIBIT_NOISE_COUNTS[-1]
    locks: tuple[Lock, ...] = ()  # From a link.
    presenting: bool = False
    shows_contents: bool = False  # The user has left this step for the table of contents.
    progress: dict[str, StepProgress] = field(default_factory=dict)  # Of other steps, by digest.


class DrawingRound(Options, frozen=True, forbid_unknown_fields=False):
    """A round in which students place points on the board."""

    name: Text
    dataset_digest: Text = field(name="data")  # Of the data set that it adds to.
    private_digest: Text = field(name="rows")  # Of the teacher's own rows in that, or "".
    # Per student.
    max_points: Annotated[int, within(1, MAX_POINTS_PER_PHONE)] = field(name="most_points")
    processed_count: int = field(default=0, name="gathered")  # Points placed or rejected so far.
    is_open: bool = True


class TeachingState(Options, frozen=True, omit_defaults=True, forbid_unknown_fields=False):
    """The teacher's state in a live class."""

    key: Text = ""  # The class's secret. No URL or QR code contains it.
    is_locked: bool = False  # No more phones may join.
    asked: Text = ""  # The name of the open question about the playground's scene.
    drawing: DrawingRound | None = None
    agreed: tuple[Text, ...] = ()  # Digests of private rows that may be sent to the phones.


class PersistedState(Options, frozen=True, omit_defaults=True):
    """The root of the persisted state."""

    beyond: Annotated[str, one_of("digits", "sentences", "words", "table")] = "digits"  # The mode.
    tested: Text = ""  # The name of the scene whose test error is revealed.

    slide: SlideState = SlideState()
    teaching: TeachingState = TeachingState()
    written_step: int = 1  # The step of the draft that the writer shows.

    practice: Practice = field(default_factory=Practice)

    dialog: Text = ""  # The name of the open dialog.
    openings: int = 0  # Counts dialog openings and uploads, to give each new widget keys.
    sharing: ShareSettings = ShareSettings()
    worksheets: WorksheetSettings = WorksheetSettings()
    question_bank: QuestionBankSettings = QuestionBankSettings()
    loading: ImportSettings | None = None  # The import that the dialog shows.
    loaded: dict[str, ImportSettings] = field(default_factory=dict)  # By `Source.import_id`.
    predicting: ImportSettings | None = None  # The file of new rows.
    predicted_source: Text = ""  # A digest of the data set that this file was chosen for.
