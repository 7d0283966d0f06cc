"""One rule spells the corpus and everything that must meet it."""

import random

import pytest

from graphdsm.core.manifest import Manifest
from graphdsm.core.spelling import Spelling, plain_letters
from graphdsm.features.text.tokens import tokenize

RULE = Spelling(unify=True, numbers=True)


@pytest.mark.parametrize(
    ("lang", "text", "words"),
    [
        ("en", "ﬁsh ＦＩＳＨ 𝐟𝐢𝐬𝐡 fi\u200esh Acme™", "fish fish fish fish acme"),
        ("ja", "ﾊﾟﾝ パン", "パン パン"),
        ("ar", "كِتَاب كتـــاب کتاب ﻛﺘﺎﺏ أحمد احمد", "كتاب كتاب كتاب كتاب احمد احمد"),
        ("fa", "كتابي کتابی آب", "کتابی کتابی آب"),
        ("he", "סֵפֶר ספר", "ספר ספר"),
        ("ru", "Москва́ ещё мой", "москва еще мой"),
        ("fr", "L’œuf qu'aujourd'hui j'l'ai", "l oeuf qu aujourd'hui j l ai"),
        ("hi", "बिल्ली", "बिल्ली"),
        ("en", "see https://t.co/a?b=1, www.x.org pic.twitter.com/Ab me@x.org. Awww.", "see awww"),
        ("zh", "看https://t.co/a，猫", "看 猫"),
        ("en", "1,000 or 3.14, 2;3 in 1990.", "1,000 or 3.14 2 3 in 1990"),
        ("de", "am 3. Mai 1.000 oder 3,14", "am 3 mai 1.000 oder 3,14"),
    ],
)
def test_words(lang, text, words):
    assert tokenize([text], lang, RULE) == [words.split()]


@pytest.mark.parametrize("lang", ["en", "fa", "ru", "tr"])
def test_a_word_is_spelled_alike_in_text_and_in_a_query(lang):
    rng = random.Random(lang)
    changed = [chr(point) for point, plain in plain_letters(lang).items() if plain.isalpha() or not plain]
    changed = [x for x in changed if plain_letters(lang)[ord(x)] != "Σ"]  # Its lower case depends on a Greek context.
    letters = [*rng.sample([x for x in changed if not "\u2f00" <= x < "\u3000" and not "ｦ" <= x <= "ﾟ"], 300), *"Iİёа_"]
    words = ["a" + "".join(rng.choices(letters, k=4)) + "z" for _ in range(1000)]
    assert tokenize(words, lang, RULE) == [[RULE(word, lang)] for word in words]
    assert [RULE(RULE(word, lang), lang) for word in words] == [RULE(word, lang) for word in words]


def test_a_network_of_format_version_1_keeps_its_rule():
    stored = Manifest().to_json() | {"spelling": {"form": "NFC", "lower": True}}
    old = Manifest.from_json(stored).spelling
    assert old("ﬁsh_Cake") == "ﬁsh_cake"
    text = ["ﬁsh_Cake 1,000 www.x.org"]
    assert tokenize(text, "en", old) == tokenize(text) == [["ﬁsh_cake", "1", "000", "www", "x", "org"]]
