from collections.abc import Iterator
from contextlib import contextmanager

from django import forms

from annotator.core.option_names import for_page
from ml.errors import InputError


@contextmanager
def show_errors_on(form: forms.BaseForm) -> Iterator[None]:
    """Shows an InputError from the block on the form, so that what the user typed is kept."""
    try:
        yield
    except InputError as error:
        form.add_error(None, for_page(error))
