"""Findings that were stored before links had signs, upgraded on reading.

Their sentences are stored with them, so nothing here needs a model.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from ml.causal.extraction.factor_classes import classify_factors
from ml.causal.extraction.paper_filter import papers_naming
from ml.causal.findings import Findings, Link, SentenceFindings
from ml.causal.names.glossary import Glossary
from ml.causal.wording.signs import sign_of
from ml.markup import Example, Markup


def upgrade_findings(findings: Findings, aliases: Sequence[str] = ()) -> Findings:
    """`aliases` are the other names of the disease that the run was given."""
    readings = [
        replace(each, links=tuple(_with_sign(link, each, findings.disease) for link in each.links))
        for each in findings.readings
    ]
    disease = next((each.name for each in findings.concepts if each.id == findings.disease), "")
    sentences = [Example(each.text, Markup(), 0, each.document) for each in readings]
    glossary = Glossary(sentences if disease else [], (), disease, aliases if disease else ())
    if disease:
        # Only the sentences in which something was found were stored, so a paper may be left out that did name it.
        papers = {each.document for each in readings if any(p.node == findings.disease for p in each.phrases)}
        papers |= papers_naming([each for each in sentences if each.document not in papers], glossary)
        readings = [each if each.document in papers else replace(each, factors=()) for each in readings]
    kept = [each for each in readings if each.phrases or each.factors]
    return replace(findings, readings=classify_factors(kept, findings.disease, glossary), signed=True)


def _with_sign(link: Link, reading: SentenceFindings, disease: str) -> Link:
    others = [each.span for each in reading.phrases if each not in (link.cause, link.effect)]
    of_disease = bool(disease) and link.effect.node == disease
    return replace(link, sign=sign_of(reading.text, link.cause.span, link.effect.span, others, of_disease=of_disease))
