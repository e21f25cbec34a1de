"""Generates a bank's distinct variants from its seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from numpy.random import RandomState

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.export.worksheet import hash_exercises
from knnviz.fast.sweep import ProgressCallback
from knnviz.lessons.practice.exercise import Exercise
from knnviz.lessons.practice.kinds import KINDS

_MAX_CONSECUTIVE_DUPLICATES = 1000  # After this many, a kind is assumed to have no more variants.


@dataclass(frozen=True)
class Bank:
    """Up to `variant_count` exercises of each of `kinds`, determined by the secret `seed`."""

    seed: int
    variant_count: int
    kinds: Sequence[str]

    def compute_code(self) -> str:
        """Return the public name of the seed.

        It hashes an exercise and not the seed, so testing a guess against it is no faster than
        testing the guess against a question.
        """
        return hash_exercises([next(_generate_distinct(self.seed, "vote"))])

    def generate_variants(self, kind: str, progress: ProgressCallback) -> Iterator[Exercise]:
        """Yield the variants of `kind`, and report the fraction of the whole bank that is done."""
        variants = islice(_generate_distinct(self.seed, kind), self.variant_count)
        for index, exercise in enumerate(variants):
            progress((self.kinds.index(kind) + index / self.variant_count) / len(self.kinds))
            yield exercise


def _generate_distinct(seed: int, kind: str) -> Iterator[Exercise]:
    """Yield distinct exercises of `kind`, until no new one is found."""
    # Practice and worksheets initialize with [number, *kind], so no number gives this stream.
    rng = RandomState([*divmod(seed, 2**32), *b"bank", *kind.encode()])
    seen_contents, duplicate_count = set(), 0
    while duplicate_count < _MAX_CONSECUTIVE_DUPLICATES:
        yield_to_scheduler()
        if not isinstance(exercise := KINDS[kind].generate(rng), Exercise):
            continue
        content = repr((exercise.question, exercise.table, exercise.figure_text))
        if content in seen_contents:
            duplicate_count += 1
        else:
            seen_contents.add(content)
            duplicate_count = 0
            yield exercise
