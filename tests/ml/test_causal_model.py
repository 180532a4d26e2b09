import io
from unittest import mock

import numpy as np
import pytest
import torch
from scipy.linalg import hadamard

from ml.causal.corpora.labelled_sentence import markup_of_pairs
from ml.causal.extraction.pipeline import extract
from ml.causal.extraction.sentence_analysis import SentenceAnalysis
from ml.causal.model.bilstm import walsh_hadamard
from ml.causal.model.card import Classifier
from ml.causal.model.causal_model import CausalModel
from ml.causal.training.metrics import MatchCounts, overlap_matches
from ml.errors import InputError
from ml.markup import Example, Markup
from ml.text.vocabulary import VocabularyEntry
from tests.causal.tiny import tiny_corpora, tiny_encoder, tiny_model, train_tiny


def findings_of(*texts, model=None, **options):
    sentences = [Example(text, Markup(), 0, "paper") for text in texts]
    return extract(model or tiny_model(), sentences, report=lambda *_: None, **options)


def links_of(*texts, **options):
    findings = findings_of(*texts, **options)
    names = {each.id: each.name.lower() for each in findings.concepts}
    links = [link for reading in findings.readings for link in reading.links]
    return {(names[link.cause.node], names[link.effect.node], link.certainty) for link in links}


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("Smoking causes emphysema and cancer.", [("smoking", "emphysema"), ("smoking", "cancer")]),
        ("Lupus causes nephritis, which causes acidosis.", [("lupus", "nephritis"), ("nephritis", "acidosis")]),
        ("Fatigue is caused by anaemia.", [("anaemia", "fatigue")]),
        ("We recorded lupus and obesity.", []),
        (" ", []),
    ],
)
def test_every_pair_of_a_sentence_is_found_with_its_direction(text, links):
    assert links_of(text) == {(*link, "asserted") for link in links}


@pytest.mark.parametrize(
    ("wording", "certainty"),
    [("does not cause", "negated"), ("may cause", "hedged"), ("is associated with", "associative")],
)
def test_an_edge_is_as_certain_as_its_wording(wording, certainty):
    assert links_of(f"Obesity {wording} lupus.") == {("obesity", "lupus", certainty)}


def test_a_disease_narrows_the_causal_route_but_not_the_tagger():
    texts = "Lupus causes rash and nephritis.", "Smoking causes cough.", "Obesity does not cause lupus."
    findings = findings_of(*texts, disease="lupus")
    factors = [(r.text[f.phrase.start : f.phrase.end], f.route) for r in findings.readings for f in r.factors]
    assert factors == [("rash", "both"), ("nephritis", "causal"), ("cough", "tagger")]
    assert (findings.sentences, findings.on_topic) == (3, 2)
    assert not findings.readings[1].links


def factors_of(papers, **options):
    sentences = [Example(text, Markup(), 0, paper) for paper, texts in papers.items() for text in texts]
    findings = extract(tiny_model(), sentences, report=lambda *_: None, **options)
    assert findings.sentences == len(sentences)
    return {(r.document, r.text[slice(*f.phrase.span)].lower()): f.kind for r in findings.readings for f in r.factors}


def test_factors_come_only_from_the_papers_that_name_the_disease_under_any_name_in_title_or_text():
    papers = {name: ["Smoking causes cough."] for name in ("other", "title", "alias", "short", "namesake")}
    papers["alias"].append("We recorded wolf disease.")
    papers["short"] += ["We recorded lupus erythematosus (LE)."]
    papers["namesake"].append("We recorded a lupus erythematosus-like state.")
    titles = {"title": "Cough in Lupus Erythematosus", "other": "Cough in smokers"}
    found = factors_of(papers, disease="lupus erythematosus", aliases=["wolf disease"], titles=titles)
    assert {paper for paper, _ in found} == {"title", "alias", "short"}
    assert {paper for paper, _ in factors_of(papers)} == set(papers)


def test_no_class_is_forced_on_a_factor_that_only_a_link_found():
    found = factors_of({"paper": ["Lupus causes nephritis.", "Smoking causes lupus."]}, disease="lupus")
    assert found == {("paper", "nephritis"): "", ("paper", "smoking"): "risk factors"}


def test_a_tagged_factor_is_a_whole_name():
    analysis = SentenceAnalysis(
        Example("We saw type 2 diabetes.", Markup()), tagged_factors=[((14, 22), "associated conditions")]
    )
    assert [factor.phrase.span for factor in analysis.findings().factors] == [(7, 22)]


def test_a_link_has_the_sign_of_its_wording():
    [reading] = findings_of("Smoking causes cancer.").readings
    assert [link.sign for link in reading.links] == ["increases"]


def test_the_disease_is_no_factor_of_itself():
    findings = findings_of("Fever causes rash.", disease="fever")
    assert [factor.phrase.start for factor in findings.readings[0].factors] == [13]


def test_synonyms_are_one_node_and_the_output_says_what_found_them():
    vocabulary = [VocabularyEntry("cancer", "C1"), VocabularyEntry("emphysema", "C1")]
    findings = findings_of("Smoking causes emphysema and cancer.", vocabulary=vocabulary)
    assert len(findings.readings[0].links) == 1
    assert findings.entities_by == "the trained mention tagger and the vocabulary"


def test_factors_are_matched_one_to_one():
    assert overlap_matches([(0, 10), (2, 10), (20, 22)], [(0, 10), (20, 30)], 0.5) == MatchCounts(1, 3, 2)
    assert overlap_matches([(0, 10), (10, 20), (20, 22)], [(0, 10), (20, 30)], 0) == MatchCounts(2, 3, 2)


def test_the_transform_is_walsh_hadamard_along_both_sides():
    matrix = torch.rand(5, 12, generator=torch.Generator().manual_seed(0))
    plain = hadamard(8)[:, :5] @ matrix.numpy() @ hadamard(16)[:12] / (8 * 16) ** 0.5
    assert np.sort(walsh_hadamard(matrix).numpy(), axis=None) == pytest.approx(np.sort(plain, axis=None), abs=1e-5)
    assert walsh_hadamard(matrix)[0, 0] == pytest.approx(plain[0, 0])


def test_a_saved_model_reads_the_same_and_a_damaged_one_is_refused():
    file = io.BytesIO()
    tiny_model().save(file)
    text = "Smoking causes rash and cancer."
    assert findings_of(text, model=CausalModel.load(file)) == findings_of(text)
    file.getbuffer()[len(file.getvalue()) // 2] ^= 1
    with pytest.raises(InputError, match="not a whole Axonote model"):
        CausalModel.load(file)


class Stop(Exception):
    pass


def test_a_stopped_training_goes_on_and_learns_from_curators(tmp_path):
    """One training serves several checks, since it is what takes the time."""
    things = ["smoking", "lupus", "obesity", "anaemia", "cancer", "diabetes"]
    gold = [
        Example(f"{a} follows {b}.", markup_of_pairs([((len(a) + 9, len(a + b) + 9), (0, len(a)))]))
        for a in things
        for b in things
        if a != b
    ]
    gold += [Example(f"{a} lies near {b}.", Markup()) for a in things for b in things]
    given = tiny_corpora(tmp_path / "data"), tmp_path / "work", tiny_encoder(tmp_path / "encoder")

    def run(stage, at):
        steps = []

        def report(name, done, total):
            steps.append((name[0], done))
            if steps[-1] == (stage, at) or (name[0] == stage and not at):
                raise Stop

        with mock.patch("ml.nn.training_loop.CHECKPOINT_SECONDS", 0 if at else 60):
            try:
                return train_tiny(*given, report, gold=gold, classifier=Classifier.WALSH_HADAMARD), steps
            except Stop:
                return None, steps

    run("1", 3)
    assert run("1", 5)[1][2:] == [("1", 4), ("1", 5)]
    [checkpoint] = tmp_path.glob("work/*/*.checkpoint")
    checkpoint.write_bytes(checkpoint.read_bytes().replace(b"\x3c", b"\x3d"))
    assert ("1", 1) in run("3", 0)[1]
    model, steps = run("", 0)
    assert "1" not in dict(steps)
    file = io.BytesIO()
    model.save(file)
    model = CausalModel.load(file)
    assert model.sentences.bilstm.transformed
    assert links_of("We recorded lupus and obesity.", model=model) == set()
    assert {link[:2] for link in links_of("Fatigue follows acidosis.", model=model)} == {("acidosis", "fatigue")}


def test_corpora_with_no_causes_are_refused(tmp_path):
    (tiny_corpora(tmp_path) / "scite").rename(tmp_path / "other")
    with pytest.raises(InputError, match="marks causes and effects"):
        train_tiny(tmp_path, tmp_path / "work", "none")
