import json

from ml.markup import Example, Markup, Mention
from ml.schema import Schema, SchemaTerm
from ml.text.tagger.cases import Case
from ml.text.tagger.lexicon import term_roles
from ml.text.tagger.model import Tagger
from ml.text.tagger.training import train
from ml.text.vocabulary import Matcher

SCHEMA = Schema((SchemaTerm("structure"),))
WORDS = [first + second for first in ("ba", "ce", "di", "fo", "gu") for second in ("lak", "mep", "nir", "pos", "ruv")]
# Spelling says nothing of which words name a structure. Only the vocabulary's longer terms do.
HEADS = WORDS[::2]
CASES = [
    Case(f"We saw {word} here.", (), (Mention("m", ((7, 12),), "structure"),) * (word in HEADS), word) for word in WORDS
]
NEW = [Example(f"We saw {word} here.", Markup()) for word in ("hytez", "jowiq")]


def counts(tagger):
    return [len(each.markup.mentions) for each in tagger.score(NEW).marked(Matcher([]))]


def test_a_word_that_heads_the_vocabularys_terms_is_marked_though_nobody_has_marked_it(tmp_path):
    train(CASES, SCHEMA, terms=term_roles([f"left {word}" for word in (*HEADS, "hytez")])).save(tmp_path)
    assert counts(Tagger.load(tmp_path)) == [1, 0]


def test_a_tagger_saved_before_there_were_lexicons_scores_as_it_did(tmp_path):
    (tagger := train(CASES, SCHEMA)).save(tmp_path)
    card = json.loads((tmp_path / "tagger.json").read_text())
    del card["lexicon"]
    (tmp_path / "tagger.json").write_text(json.dumps(card))
    assert (Tagger.load(tmp_path).score(NEW).probabilities == tagger.score(NEW).probabilities).all()
