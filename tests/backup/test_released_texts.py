"""The released version kept only the pool's sentences. A repeated import fills in the text round them."""

from annotator.corpus.models import Sentence
from annotator.corpus.texts import document_texts
from annotator.curation.models import Draft, Revision, Verdict
from annotator.curation.vocabulary.remove_terms import remove_term
from annotator.jobs.runner import run_queued
from annotator.projects.models import Project
from tests.backup.support import LAB
from tests.lab import Person, command


def all_work():
    return [list(model.objects.order_by("pk").values()) for model in (Sentence, Revision, Draft, Verdict)]


def test_a_repeated_import_fills_in_a_released_projects_text_and_touches_no_work(tmp_path):
    command("restore", LAB)
    project = Project.objects.get(archived=None)
    sentences = list(Sentence.objects.of(project).select_related("document"))
    ids, before = [each.document_id for each in sentences], all_work()
    assert [(each.text, each.whole) for each in document_texts(ids).values()] == [(s.text, False) for s in sentences]
    assert "kept no text between" in Person(project.members.get(name="lab-lead")).get("imports/").text
    papers = [f"It had been asked before. {each.text} Nothing else was seen." for each in sentences]
    (folder := tmp_path / "papers").mkdir()
    for sentence, text in zip(sentences, papers, strict=True):
        (folder / f"{sentence.document.name}.txt").write_text(text)
    added = command("import_corpus", project.slug, folder)
    assert (added["documents"], added["sentences"], added["texts"]) == (0, 0, len(sentences))
    texts = document_texts(ids).values()
    assert [(each.text, each.whole) for each in texts] == [(text, True) for text in papers]
    assert [[unit.sentence_id for unit in each.units] for each in texts] == [[None, s.pk, None] for s in sentences]
    assert all_work() == before
    remove_term(project.terms.get(text="stomach"))
    run_queued(project.jobs.latest("pk").pk)
    assert Sentence.objects.of(project).count() == len(sentences)
