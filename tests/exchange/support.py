import json

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.corpus.models import Document, Sentence
from annotator.curation.models import Revision
from annotator.exchange.exports.export import Export
from annotator.exchange.exports.selection import ExportSelection
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.vocabulary import import_vocabulary
from tests.lab import line

PAIR = "The [vagus nerve] supplies the [stomach]."
TERMS = b"term,concept\nvagus nerve,V\nvagus,V\nstomach,S\nheart,H\nnodose ganglion,N\n"


def jsonl(lines):
    return "".join(json.dumps(each) + "\n" for each in lines).encode()


def labelled_lines(count, label="anatomical"):
    return [line(f"In rat {n}: {PAIR}", (1, 2, label), document=f"doc{n}") for n in range(count)]


def sparc(*sentences):
    return "<index>\n<document PMID='1'>\n{}\n</document>\n</index>".format("\n".join(sentences)).encode()


def add_terms(lab, data=TERMS, name="terms.csv", **options):
    return import_vocabulary(lab.project, InputFile(name, data), **options)


def preview(person, files):
    """Uploads the files, and returns the path of their preview."""
    response = person.post("imports/", uploads=[SimpleUploadedFile(*file) for file in files.items()])
    return response.request["PATH_INFO"].removeprefix(person.pages)


def upload(person, files, **fields):
    return person.post(preview(person, files), **{"import": ""}, **fields)


def stored_uploads(job):
    return [path for _, path, _ in job.arguments["files"] if default_storage.exists(path)]


def exported(lab, name="jsonl", **options):
    lab.project.refresh_from_db()
    return b"".join(Export(lab.project, ExportSelection(format=name, **options)))


def parsed(data):
    return [json.loads(each) for each in data.splitlines()]


def everything(lab):
    """All that an import writes, whether it is published or not."""
    lab.project.refresh_from_db()
    rows = [list(model.objects.order_by("pk").values()) for model in (Document, Sentence, Revision)]
    return rows, list(lab.project.members.order_by("pk").values()), lab.project.schema_json
