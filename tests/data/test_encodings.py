import pytest

from knnviz import read_table
from knnviz.data.reading.table import ENCODINGS, EncodingError, ReadOptions, parse_table


def format_csv(labels):
    return "x,y,c\n1,2,{}\n3,4,{}\n".format(*labels)


@pytest.mark.parametrize("labels", [["М", "Ж"], ["≤50K", "✓"], ["maçã", "pêra"], ["Ã©", "猫"]])  # noqa: RUF001
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_text_round_trips(labels, encoding):
    text = format_csv(labels)
    result = parse_table(text.encode(encoding), ReadOptions())
    assert (result.frame.c.tolist(), result.is_unicode, result.notes) == (labels, True, [])


@pytest.mark.parametrize("labels", [["pää", "jää"], ["sí", "año"], ["€", "£"], ["é", "è"]])
def test_windows_1252_is_read_and_named(labels):
    result = parse_table(format_csv(labels).encode("cp1252"), ReadOptions())
    assert (result.frame.c.tolist(), result.is_unicode) == (labels, False)
    assert "Windows-1252" in result.notes[0]


LABELS_BY_ENCODING = {
    "cp1250": ["kočka", "šťáva"],
    "cp1251": ["кот", "пёс"],
    "gbk": ["猫", "狗"],
    "cp932": ["ポニー", "いぬ"],
    "cp949": ["고양이", "개"],
    "utf-16-be": ["café", "tea"],
}


@pytest.mark.parametrize("encoding", LABELS_BY_ENCODING)
def test_other_encodings_are_named_as_the_cause_and_can_be_chosen(encoding):
    data = format_csv(LABELS_BY_ENCODING[encoding]).encode(encoding)
    try:
        message = parse_table(data, ReadOptions()).notes[0]
    except EncodingError as error:
        message = str(error)
    assert "encoding" in message and encoding in ENCODINGS
    assert read_table(data, encoding=encoding).c.tolist() == LABELS_BY_ENCODING[encoding]


def test_wrong_encoding_is_rejected():
    with pytest.raises(EncodingError, match="not UTF-8"):
        read_table("x,c\n1,é\n".encode("cp1252"), encoding="utf-8")
    with pytest.raises(ValueError, match="no encoding called 'klingon'"):
        read_table(b"x\n1\n", encoding="klingon")
