import pytest

from tests.lab import line

TEXT = "The left vagus nerve supplies the stomach and heart."


def mention(name, words, concept=None):
    start = TEXT.index(words)
    return {"id": name, "spans": [[start, start + len(words)]], "concept": concept}


def aligned(lab, *sides):
    lab.load([line("The left [vagus nerve] supplies the [stomach] and heart.")])
    pk = lab.sentences.get().pk
    for at, mentions in enumerate(sides):
        curator = lab.person(f"person{at}")
        assert curator.submit(curator.open(pk), mentions=mentions).status_code == 200
    served = lab.lead.api("GET", f"sentences/{pk}/verdict/").json()
    return [side["alignment"] for side in served["sides"]]


def test_the_verdict_route_says_which_mentions_are_one_and_which_are_contested(lab):
    first, second = aligned(
        lab,
        [mention("a", "left vagus nerve"), mention("b", "stomach", "X:1"), mention("c", "heart", "X:3")],
        [mention("w", "left"), mention("x", "vagus nerve"), mention("y", "stomach", "X:2"), mention("z", "heart")],
    )
    # One to one, and the closest first, so "left" has no counterpart.
    partners = {name: [other for other in second if second[other]["group"] == first[name]["group"]] for name in first}
    assert partners == {"a": ["x"], "b": ["y"], "c": ["z"]}
    both = first | second
    assert {name for name in both if both[name]["contested"]} == set("abwxy")
    assert {name for name in both if both[name]["concept_clash"]} == set("by")


def test_a_lone_side_has_a_group_for_each_mention_and_nothing_contested(lab):
    [side] = aligned(lab, [mention("a", "left vagus nerve"), mention("b", "vagus nerve")])
    assert side["a"]["group"] != side["b"]["group"]
    assert not any(each["contested"] for each in side.values())


@pytest.mark.parametrize("count", [1, 2])
def test_sides_with_no_mention_have_nothing_to_align(lab, count):
    assert aligned(lab, *[[]] * count) == [{}] * count
