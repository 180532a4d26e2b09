from annotator.corpus.models import State
from annotator.curation.suggestions.store import MODEL, read_suggestions
from models_app.learning import ranking


def test_the_shortlist_beyond_its_scored_part_is_still_ranked(lab, monkeypatch):
    monkeypatch.setattr(ranking, "SCORED", 3)
    monkeypatch.setattr(ranking, "earlier_order", lambda project: None)
    lab.fill(35)
    lab.lead.label(25)
    lab.work()
    project = lab.project
    ranked = list(project.rankings.get().ranks.order_by("position").values_list("sentence", flat=True))
    assert sorted(ranked) == sorted(lab.sentences.filter(state=State.OPEN).values_list("pk", flat=True))
    assert set(read_suggestions(project, MODEL, ranked)) == set(ranked[:3]) != set(ranked)
