import pytest

from tests.agreement.team import give


@pytest.fixture
def team(lab):
    """Two curators, and the ids of four sentences on which they agree but for the last."""
    first, second = lab.person("first"), lab.person("second")
    lab.fill(4)
    ids = [sentence.pk for sentence in lab.sentences]
    for person, last in ((first, "general"), (second, "no-relation")):
        for sentence, label in zip(ids, ["anatomical", "anatomical", "no-relation", last], strict=True):
            give(person, sentence, label, seconds=10)
    return first, second, ids
