"""One curator's work on a sentence that others have yet to label must show through no door."""

import pytest

from annotator.curation.team.calibration import start_calibration

SECRET = "the-first-curators-remark"
PAGES = [
    "",
    "corpus/",
    "corpus/?q=vagus",
    "corpus/?label=topological",
    "agreement/",
    "disputes/",
    "disputes/settled/",
    "settings/vocabulary/",
    "sentences/{id}/history/",
    "sentences/{id}/precedents/",
]
CALLS = [
    ("POST", "next/"),
    ("POST", "claims/"),
    ("GET", "sentences/{id}/annotation/"),
    ("GET", "sentences/{id}/verdict/"),
    ("GET", "agreement/"),
]


@pytest.mark.parametrize("role", ["lead", "curator", "viewer"])
@pytest.mark.parametrize("kind", ["overlap", "calibration"])
def test_work_that_awaits_another_curator_shows_nowhere(lab, role, kind):
    lab.fill(1)
    first, second, looker = lab.person("first"), lab.person("second"), lab.person("looker", role)
    if kind == "overlap":
        lab.configure(overlap_share=1)
    else:
        start_calibration(
            lab.project, "Pilot", 1, [each.member for each in (first, second, looker) if each.member.curates]
        )
    held = first.next()
    held["mentions"][0] |= {"spans": [[0, 6]], "concept": SECRET}
    first.submit(held, (1, 2, "topological"), comment=SECRET)
    answers = [looker.client.get(looker.pages + path.format(id=held["id"]), follow=True) for path in PAGES]
    answers += [looker.api(method, path.format(id=held["id"])) for method, path in CALLS]
    seen = "".join(answer.text for answer in answers)
    assert {answer.status_code for answer in answers} <= {200, 204, 403, 404}
    for trace in (SECRET, "<mark>In rat", '"label":"topological"', ">topological</span>"):
        assert trace not in seen
    assert "In rat" not in looker.get("corpus/", label="topological").text
