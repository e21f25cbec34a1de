"""TF-IDF: sentences as vectors, with a column for each word."""

from collections.abc import Sequence

import numpy as np

from knnviz.core.arrays import Floats


def count_words(sentences: Sequence[Sequence[str]], vocabulary: Sequence[str]) -> Floats:
    """Count the occurrences of each word in each sentence.

    Parameters
    ----------
    sentences : sequence of sequences of str
        The words of each sentence. A word outside `vocabulary` is ignored.
    vocabulary : sequence of str

    Returns
    -------
    counts : ndarray of shape (n_sentences, n_words)
    """
    column_by_word = {word: column for column, word in enumerate(vocabulary)}
    counts = np.zeros((len(sentences), len(vocabulary)))
    for row, words in enumerate(sentences):
        for word in words:
            if word in column_by_word:
                counts[row, column_by_word[word]] += 1
    return counts


def compute_idf(counts: Floats) -> Floats:
    """Compute the smoothed inverse document frequency, which is higher for rarer words.

    Parameters
    ----------
    counts : ndarray of shape (n_sentences, n_words)

    Returns
    -------
    idf : ndarray of shape (n_words,)
    """
    document_frequency = (counts > 0).sum(axis=0)
    return np.log((1 + len(counts)) / (1 + document_frequency)) + 1
