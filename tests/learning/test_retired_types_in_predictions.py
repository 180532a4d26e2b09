import json

import pytest

from annotator.corpus.vocabulary import add_terms
from annotator.exchange.formats.records import InputFile
from ml.pipeline import Pipeline
from ml.text.vocabulary import VocabularyEntry
from models_app.prediction.inference import read_inputs
from tests.lab import Lab

TEXT = "Smoking worsens cough."
TERMS = [VocabularyEntry("smoking", type="risk factors"), VocabularyEntry("cough", type="signs and symptoms")]


@pytest.mark.django_db(transaction=True)
def test_the_vocabulary_marks_no_retired_type_in_new_text_but_a_files_own_mention_stays():
    lab = Lab(template="disease-factors")
    add_terms(lab.project, TERMS)
    lab.lead.post("settings/schema/type/act/", name="risk factors", action="retire")
    lab.project.refresh_from_db()

    def types_in(name, content):
        (read,) = read_inputs(lab.project, [InputFile(name, content.encode())], print)
        return [mention.type for mention in read.example.markup.mentions]

    assert types_in("a.txt", TEXT) == ["signs and symptoms"]
    given = {"text": TEXT, "mentions": [{"id": "m1", "spans": [[0, 7]], "type": "risk factors"}]}
    assert types_in("a.jsonl", json.dumps(given)) == ["risk factors"]
    (sentence,) = Pipeline(lab.project.schema, TERMS, None).read(TEXT)
    assert [mention["type"] for mention in sentence["mentions"]] == ["signs and symptoms"]
