"""The whole texts that an export in a document format carries round its units."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from annotator.corpus.models import Document, DocumentPart, Sentence
from annotator.corpus.texts import DocumentText, document_texts
from annotator.exchange.formats.records import ReportSetAside, SetAside, WholeText

OTHER_SPLIT = "its text outside the chosen splits, which became spaces so that the offsets hold"


class ExportedTexts:
    """For one run of an export. `splits` is empty unless only some splits were asked for."""

    def __init__(self, splits: Collection[str], set_aside: ReportSetAside) -> None:
        self._splits = splits
        self._set_aside = set_aside
        self._listed: set[int] = set()
        # The documents of which only single sentences are stored.
        self.partial: set[int] = set()

    def by_sentence(self, homes: Mapping[int, int]) -> dict[int, tuple[WholeText, int]]:
        """From each sentence's document, to its whole text and the sentence's offset there, if those are stored."""
        documents = set(homes.values())
        parts = DocumentPart.objects.filter(document__in=documents, source__published=True, whole=True)
        texts = document_texts(set(parts.exclude(document__name="").values_list("document", flat=True)))
        self.partial |= {pk for pk in documents if pk not in texts or not texts[pk].whole}
        wholes = {pk: WholeText(each.text, tuple(each.passages)) for pk, each in texts.items()}
        if self._splits and texts:
            wholes |= self._without_other_splits(texts)
        units = ((pk, home, texts[home].unit_of(pk)) for pk, home in homes.items() if home in texts)
        return {pk: (wholes[home], unit.start) for pk, home, unit in units if unit}

    def _without_other_splits(self, texts: dict[int, DocumentText]) -> dict[int, WholeText]:
        """A sentence's split may not be its document's: a file may name one, and a repeat has its first copy's."""
        others = defaultdict(set)
        rows = Sentence.objects.filter(document__in=texts, source__published=True).exclude(split__in=self._splits)
        for document, text in rows.values_list("document", "text"):
            others[document].add(text)
        wholes = {}
        for pk, name, split in Document.objects.filter(pk__in=texts).values_list("pk", "name", "split"):
            if not others[pk] and split in self._splits:
                continue
            stored, letters = texts[pk], [" "] * len(texts[pk].text)
            hidden = [unit for unit in stored.units if unit.text in others[pk]]
            for unit in stored.units:
                # Where two files divided the text differently, a sentence with no row may overlap a hidden one.
                is_clear = split in self._splits and all(unit.end <= h.start or h.end <= unit.start for h in hidden)
                if unit.text not in others[pk] and (unit.sentence_id or is_clear):
                    letters[unit.start : unit.end] = stored.text[unit.start : unit.end]
            text = "".join(letters)
            if text.split() != stored.text.split():
                wholes[pk] = WholeText(text, tuple(stored.passages))
                if pk not in self._listed:
                    self._listed.add(pk)
                    self._set_aside(SetAside(f"document {name}", OTHER_SPLIT))
        return wholes
