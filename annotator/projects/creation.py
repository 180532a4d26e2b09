"""Starting a project."""

import re
from itertools import count

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from annotator.projects.guidelines import check_guidelines
from annotator.projects.models import Project
from annotator.projects.schemas import default_batch_size, encode_schema
from ml.errors import InputError
from ml.sampling.strategy_names import DEFAULT_STRATEGY, check_strategy
from ml.schema import Schema

MAX_TEST_SHARE = 0.8


def unused_slug(name: str) -> str:
    """A slug that no project has. Only Latin letters and digits survive in a slug, so different names can clash."""
    stem = slugify(name)[:44].rstrip("-_") or "project"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if not Project.with_deleted.filter(slug=slug).exists())


def create_project(
    slug: str,
    schema: Schema,
    *,
    name: str = "",
    encoder: str = "",
    strategy: str = DEFAULT_STRATEGY,
    test_share: float = 0.2,
    overlap_share: float = 0.1,
    demo: bool = False,
) -> Project:
    if not re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9_-]{0,49}", slug):
        raise InputError(f"A project's short name has 1 to 50 letters, digits, - or _, unlike {slug!r}.")
    if not 0 <= test_share <= MAX_TEST_SHARE:
        raise InputError(f"The test share runs from 0 to {MAX_TEST_SHARE}, so it cannot be {test_share:g}.")
    if not 0 <= overlap_share <= 1:
        raise InputError(f"The overlap share runs from 0 to 1, so it cannot be {overlap_share:g}.")
    check_strategy(strategy)
    check_guidelines(schema.guidelines)
    try:
        with transaction.atomic():
            project = Project.objects.create(
                slug=slug.lower(),
                name=(name or slug)[:100],
                schema_json=encode_schema(schema),
                encoder=encoder,
                strategy=strategy,
                test_share=test_share,
                overlap_share=overlap_share,
                batch_size=default_batch_size(schema),
                demo=demo,
            )
            project.guidelines.create(version=1, text=schema.guidelines)
    except IntegrityError:
        raise InputError(f"There is already a project {slug.lower()!r}.") from None
    return project
