"""A student's state on the Practice page: the current exercise, and each exercise's outcome."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from msgspec import Meta, field

from knnviz.lessons.practice.kinds import KINDS
from knnviz.scene.options import MAX_SEED, Options, Seed, Text, one_of, within

MAX_COUNT = 20
KindName = Annotated[str, one_of(*KINDS)]
# Only "wrong" can still change. "later" is correct, but after a wrong attempt.
Outcome = Literal["wrong", "first", "later", "shown"]


class ExerciseSet(Options, frozen=True):
    """A sequence of `count` exercises that a teacher assigns by a link."""

    kinds: Annotated[tuple[KindName, ...], Meta(max_length=len(KINDS))] = ("vote", "curve", "ks")
    count: Annotated[int, within(1, MAX_COUNT)] = 6
    seed: Seed = 1

    @property
    def exercises(self) -> list[tuple[str, int]]:
        """Each exercise's kind and seed. The kinds repeat in a cycle, with a new seed for each."""
        kinds = list(dict.fromkeys(self.kinds))
        positions = (divmod(index, len(kinds)) for index in range(self.count if kinds else 0))
        return [(kinds[index], _advance_seed(self.seed, cycle)) for cycle, index in positions]

    @property
    def link_parameters(self) -> dict[str, object]:
        return {"set": "-".join(self.kinds), "count": self.count, "seed": self.seed}


class Practice(Options, frozen=True, omit_defaults=True):
    """The immutable state of the Practice page. Each method returns an updated copy."""

    kind: KindName = "distance"
    seed: Seed = 1
    answer: Text | None = None  # As last submitted. For a challenge, an ID of the board.
    shows_solution: bool = False
    assigned: ExerciseSet | None = None  # The set that is being worked on.
    # Keyed by exercise, not by set, so that opening an exercise another way does not reset it.
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    draft: ExerciseSet = ExerciseSet()  # The set that a teacher is making.

    def __post_init__(self) -> None:
        if self.assigned and (self.kind, self.seed) not in self.assigned.exercises:
            raise ValueError("That exercise is not in the set.")

    @property
    def name(self) -> str:
        return f"{self.kind} {self.seed}"

    @property
    def outcome(self) -> Outcome | None:
        return self.outcomes.get(self.name)

    @property
    def exercises(self) -> list[tuple[str, int]]:
        return self.assigned.exercises if self.assigned else []

    @property
    def set_outcomes(self) -> list[Outcome | None]:
        """The outcomes of the set's exercises, in order."""
        return [self.outcomes.get(f"{kind} {seed}") for kind, seed in self.exercises]

    @property
    def unfinished_indices(self) -> list[int]:
        """The indices of the set's exercises that have no final outcome."""
        return [
            index for index, result in enumerate(self.set_outcomes) if result in (None, "wrong")
        ]

    @property
    def exercise_index(self) -> int:
        return self.exercises.index((self.kind, self.seed))

    @property
    def score(self) -> tuple[int, int]:
        """The number of correct exercises in the set, and the number correct at the first try."""
        counts = Counter(self.set_outcomes)
        return counts["first"] + counts["later"], counts["first"]

    def open_exercise(self, kind: str, seed: int, assigned: ExerciseSet | None = None) -> Self:
        return self.replace_fields(
            kind=kind, seed=seed, assigned=assigned, answer=None, shows_solution=False
        )

    def open_index(self, index: int) -> Self:
        return self.open_exercise(*self.exercises[index], self.assigned)

    def open_set(self, assigned: ExerciseSet) -> Self:
        """Open the first unfinished exercise of `assigned`."""
        started = self.open_exercise(*assigned.exercises[0], assigned)
        return started.open_index(min(started.unfinished_indices, default=0))

    def open_next(self) -> Self:
        """Open the set's next unfinished exercise, wrapping around. With no set, the next seed."""
        if not self.assigned:
            return self.open_exercise(self.kind, _advance_seed(self.seed, 1))
        indices = self.unfinished_indices or list(range(self.assigned.count))
        return self.open_index(
            next((index for index in indices if index > self.exercise_index), indices[0])
        )

    def record_attempt(self, is_correct: bool) -> Self:
        if not is_correct:
            return self._record_outcome("wrong")
        return self._record_outcome("later" if self.outcome else "first")

    def reveal_solution(self) -> Self:
        return self._record_outcome("shown").replace_fields(shows_solution=True, answer=None)

    def open_link(self, parameters: Mapping[str, str]) -> Self:
        """Open the exercise or set in a link's `parameters`. Raises ValueError if invalid."""
        seed = _parse_int_parameter(parameters, "seed", 0, MAX_SEED)
        kinds = parameters["set"].split("-") if "set" in parameters else [parameters["exercise"]]
        if not set(kinds) <= set(KINDS):
            raise ValueError("It names a kind of exercise that isn't here.")
        if "set" not in parameters:
            return self.open_exercise(kinds[0], seed)
        count = _parse_int_parameter(parameters, "count", 1, MAX_COUNT)
        return self.open_set(ExerciseSet(tuple(dict.fromkeys(kinds)), count, seed))

    def copy_position(self, other: Practice) -> Self:
        """Open the exercise or set that `other` has open, keeping these outcomes."""
        return (
            self.open_set(other.assigned)
            if other.assigned
            else self.open_exercise(other.kind, other.seed)
        )

    def _record_outcome(self, outcome: Outcome) -> Self:
        """Set the current exercise's `outcome`, unless it already has a final one."""
        if self.outcome not in (None, "wrong"):
            return self
        return self.replace_fields(outcomes=self.outcomes | {self.name: outcome})


def _advance_seed(seed: int, steps: int) -> int:
    return (seed + steps) % (MAX_SEED + 1)


def _parse_int_parameter(parameters: Mapping[str, str], name: str, low: int, high: int) -> int:
    text = parameters.get(name, "1")
    if not (text.isdecimal() and len(text) < 10 and low <= int(text) <= high):
        raise ValueError(f"Its {name} is not a number from {low} to {high:,}.")
    return int(text)
