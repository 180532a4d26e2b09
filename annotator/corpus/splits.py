"""Repeatable hashes: a document's split (training, validation or test), other seeded choices, and text digests."""

from hashlib import blake2b

from annotator.corpus.models import Split
from annotator.projects.models import Project

VALIDATION_SHARE = 0.1


def seeded_random(project: Project, purpose: str, subject: object) -> float:
    """A number from 0 to 1 that looks random, and is always the same for this project, purpose and subject."""
    digest = blake2b(f"{purpose}:{subject}".encode(), digest_size=6, key=project.salt.encode()).digest()
    return int.from_bytes(digest) / 2**48


def split_of(project: Project, document: str) -> Split:
    drawn = seeded_random(project, "split", document)
    if drawn < project.test_share:
        return Split.TEST
    return Split.VALIDATION if drawn >= 1 - VALIDATION_SHARE else Split.TRAINING


def text_digest(text: str) -> int:
    return exact_digest(" ".join(text.casefold().split()))


def exact_digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
