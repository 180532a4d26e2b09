from tests.lab import relations

# Of the `team` fixture's sentences, the one in dispute, and the cell that it is in.
SPLIT = 3
CELL = {"row": "general", "column": "no-relation"}


def give(person, sentence_id, label, **fields):
    response = person.submit(person.open(sentence_id), (1, 2, label), **fields)
    assert response.status_code == 200, response.content


def settle(lead, sentence_id, label):
    path = f"sentences/{sentence_id}/verdict/"
    shown = lead.api("GET", path).json()
    body = {name: shown[name] for name in ("mentions", "revision", "basis")} | {"relations": relations((1, 2, label))}
    response = lead.api("PUT", path, body)
    assert response.status_code == 200, response.content


def figures(person, query=""):
    response = person.api("GET", f"agreement/?{query}")
    assert response.status_code == 200, response.content
    return response.json()
