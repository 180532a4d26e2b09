import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from benchmarks.support.causal_stand_in import install_card
from models_app.prediction.text_requests import submit_files
from tests.exchange.test_oversized_files import PAST_THE_LIMIT
from tests.lab import command


def test_models_refuse_a_file_that_unpacks_past_the_limit(trained, tmp_path):
    (path := tmp_path / "a.txt.gz").write_bytes(PAST_THE_LIMIT)
    install_card()
    for arguments in (("predict", "lab", path), ("causal_extract", path)):
        with pytest.raises(CommandError, match="4 GB at most"):
            command(*arguments, "--output", tmp_path / "out")
    assert not (tmp_path / "out").exists()
    job = submit_files(trained.lead.member, [SimpleUploadedFile(path.name, PAST_THE_LIMIT)]).job
    trained.work()
    job.refresh_from_db()
    assert "4 GB at most" in job.error
