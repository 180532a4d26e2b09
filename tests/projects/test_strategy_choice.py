import pytest

from annotator.projects.models import Project
from tests.lab import command


@pytest.mark.parametrize(("given", "stored"), [({}, "uncertainty"), ({"strategy": "likeliest"}, "likeliest")])
def test_the_page_the_api_and_the_command_take_a_strategy(transactional_db, admin_client, given, stored):
    admin_client.post("/new/", {"name": "page", "template": "connectivity", **given})
    assert (
        admin_client.post("/api/projects/", {"slug": "api", **given}, "application/json").json()["strategy"] == stored
    )
    command("create_project", "command", *(f"--{name}={value}" for name, value in given.items()))
    assert dict(Project.objects.values_list("slug", "strategy")) == dict.fromkeys(("page", "api", "command"), stored)


def test_an_unknown_strategy_is_refused(lab):
    created = lab.lead.client.post("/api/projects/", {"slug": "api", "strategy": "best"}, "application/json")
    for response in (created, lab.lead.api("PATCH", "", {"strategy": "best"})):
        assert response.status_code == 400
        assert "likeliest" in response.json()["detail"]
    assert list(Project.objects.values_list("strategy", flat=True)) == ["uncertainty"]
