import pytest
from django.utils.html import escape

from annotator.core.template_filters import markdown
from annotator.curation.guideline_examples import append_example
from annotator.projects.guidelines import MAX_GUIDELINES
from ml.errors import InputError
from ml.markup import Markup, Relation
from tests.lab import line

PAGE = "settings/guidelines/"


def texts(lab):
    return list(lab.project.guidelines.order_by("version").values_list("text", flat=True))[1:]


def example(lab, marked="The [vagus] supplies the [gut].", note="", split="training"):
    lab.load([line(marked)])
    sentence = lab.sentences.last()
    sentence.split = split
    markup = Markup(sentence.start.mentions, (Relation("m1", "m2", "anatomical"),))
    return append_example(lab.lead.member, sentence, markup, note)


def test_each_change_is_a_version_that_curators_see(lab):
    for based_on in (1, 1, 2):
        lab.lead.post(PAGE, based_on=based_on, text="Mark *every* nerve.\r\n\r\nAlways.")
    assert texts(lab) == ["Mark *every* nerve.\n\nAlways.\n"]
    assert "<em>every</em>" in lab.person("curator").get("guidelines/").text


def test_an_old_version_can_be_read_compared_and_taken_up_again(lab):
    lab.lead.post(PAGE, based_on=1, text="Mark the left nerve in full.")
    lab.lead.post(PAGE, based_on=2, text="Mark the right nerve in full.")
    assert "Mark the <del>left</del><ins>right</ins> nerve" in lab.lead.get(PAGE + "3/").text
    assert "<h2>Judge the sentence alone</h2>" in lab.lead.get(PAGE + "1/", **{"with": 3}).text
    form = lab.lead.get(PAGE, **{"from": 2}).context["form"]
    assert form.initial == {"based_on": 3, "text": "Mark the left nerve in full.\n"}
    assert lab.lead.get(PAGE + "9/").status_code == lab.lead.get(PAGE + "1/", **{"with": "x"}).status_code == 404


def test_a_stale_edit_comes_back_with_what_changed_meanwhile(lab):
    lab.person("other", "lead").post(PAGE, based_on=1, text="Theirs.")
    page = lab.lead.post(PAGE, based_on=1, text="Mine.")
    assert "<ins>Theirs." in page.text
    assert "Mine.</textarea>" in page.text
    assert texts(lab) == ["Theirs.\n"]
    lab.lead.post(PAGE, **page.context["form"].data)
    assert texts(lab) == ["Theirs.\n", "Mine.\n"]


def test_an_example_added_during_an_edit_survives_it(lab):
    example(lab)
    lab.lead.post(PAGE, based_on=1, text="Mine.")
    assert (
        texts(lab)[-1]
        == "Mine.\n\n## Settled examples\n\n> The vagus supplies the gut.\n\n- vagus **anatomical** gut\n"
    )


def test_examples_share_a_heading_stay_text_and_go_in_once(lab):
    example(lab)
    example(lab)
    latest = example(lab, "1. [*A*_b_] <i>&amp; `x`\n\n# meets [gut].", note="- see ![x](y)")
    assert latest.version == 3
    html = markdown(latest.text)
    assert html.count("Settled examples") == 1
    assert f"<p>{escape('1. *A*_b_ <i>&amp; `x` # meets gut.')}</p>" in html
    assert "<p>- see ![x](y)</p>" in html


def test_a_test_sentence_cannot_be_an_example(lab):
    with pytest.raises(InputError, match="test sentence"):
        example(lab, split="test")


def test_the_preview_saves_nothing_and_runs_no_html(lab):
    page = lab.lead.post(PAGE + "preview/", text="**a** <script>x</script>").text
    assert "<strong>a</strong> &lt;script&gt;" in page
    assert texts(lab) == []


def test_text_past_the_limit_is_refused_and_kept(lab):
    page = lab.lead.post(PAGE, based_on=1, text="a" * MAX_GUIDELINES + "z").text
    assert "at most 200,000" in page
    assert "az</textarea>" in page
    assert texts(lab) == []
