import pytest

from knnviz.data.sentences import load_example, split_words
from knnviz.data.tokens import tokenize


@pytest.mark.parametrize(
    ("sentence", "query"),
    [
        ("明天会下雨。", "雨"),
        ("我用Python写了3个程序", "python 3 程序"),
        ("明日はサッカーボールを買います", "サッカー"),
        ("私はりんごが好きです", "りんご"),
        ("ｻｯｶｰのｹﾞｰﾑ", "サッカー ゲーム"),
        ("พรุ่งนี้ฝนจะตก", "ฝน"),
        ("학교에 갑니다", "학교"),
        ("İstanbul", "istanbul"),
        ("İSTANBUL’da IRMAK", "Istanbul \N{LATIN SMALL LETTER DOTLESS I}rmak"),
        ("L'orage, jusqu’ici", "orage ici"),
        ("dell\N{MODIFIER LETTER APOSTROPHE}acqua", "acqua"),
        ("The dog's bowl", "dog"),
        ("DON’T", "don't"),
        ("Straße", "STRASSE"),
        ("Regen\N{SOFT HYPHEN}schirm", "regenschirm"),
        ("ΚΑΙΡΟΣ", "καιρός"),
        ("مَطَر", "مطر"),
        ("שָׁלוֹם", "שלום"),
    ],
)
def test_every_token_of_the_query_is_in_the_sentence(sentence, query):
    assert set() < set(split_words(query)) <= set(split_words(sentence))


@pytest.mark.parametrize(
    ("sentence", "query"),
    [
        ("won't", "won"),
        ("año", "ano"),
        ("कल", "काल"),
        ("かき", "かぎ"),
        ("下雨。", "足球。"),
        ("a ☀\N{VARIATION SELECTOR-16}", "b ❤\N{VARIATION SELECTOR-16}"),
    ],
)
def test_different_words_share_no_token(sentence, query):
    assert set(split_words(query)).isdisjoint(split_words(sentence))


def test_spans_index_the_original_sentence():
    assert tokenize("«İç» ｹﾞｰﾑ") == [("iç", 1, 3), ("ゲー", 5, 8), ("ーム", 7, 9)]


def test_both_versions_tokenize_the_built_in_sentences_alike():
    assert all(tokenize(sentence, 1) == tokenize(sentence, 2) for sentence in load_example().names)
