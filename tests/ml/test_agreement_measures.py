import json
import random
from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, confusion_matrix, f1_score
from statsmodels.stats import inter_rater

from ml.agreement.accuracy import accuracy_against_gold
from ml.agreement.ratings import parse_merges
from ml.agreement.report import AgreementReport, json_ready
from ml.agreement.table import tabulate
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation
from ml.schema import NO_RELATION, Label, Schema, SchemaTerm

NAMES = ["a", "b", "c", "d", NO_RELATION]
SCHEMA = Schema((SchemaTerm("x"), SchemaTerm("y")), (*map(Label, NAMES), Label("causes", directed=True)))
approx = pytest.approx


def marked(*places, pairs=()):
    """A place is (start, end), (start, end, type) or a list of spans; a pair is (head, tail, label) by position."""
    mentions = [
        Mention(str(at), tuple(place), "x")
        if isinstance(place, list)
        else Mention(str(at), (place[:2],), place[2] if place[2:] else "x")
        for at, place in enumerate(places)
    ]
    return Markup(tuple(mentions), tuple(Relation(str(head), str(tail), label) for head, tail, label in pairs))


def table_of(sentences, schema=SCHEMA):
    """Each sentence lists its curators' markup, with None for one who did not annotate it."""
    rows = [(at, who, each) for at, row in enumerate(sentences) for who, each in enumerate(row) if each is not None]
    return tabulate(*(zip(*rows, strict=True) if rows else ((), (), ())), schema)


def report_of(sentences, schema=SCHEMA, **options):
    return AgreementReport(table_of(sentences, schema), [f"curator-{n:02}" for n in range(14)], **options)


def rated(rows, **options):
    """One pair a sentence."""
    sentences = [[label and marked((0, 1), (2, 3), pairs=[(0, 1, label)]) for label in row] for row in rows]
    return report_of(sentences, **options)


def from_counts(counts, names):
    return [(names[i], names[j]) for i, row in enumerate(counts) for j, count in enumerate(row) for _ in range(count)]


def everything(report):
    return json_ready({"pairs": report.curator_pairs, "team": report.team, "mentions": report.mentions})


def rows_of(curators):
    return st.lists(st.tuples(*[st.sampled_from(NAMES)] * curators), min_size=2, max_size=25)


@st.composite
def markups(draw):
    spans = st.tuples(st.integers(0, 6), st.integers(1, 3), st.sampled_from("xy"))
    places = [(start, start + length, kind) for start, length, kind in draw(st.lists(spans, max_size=4, unique=True))]
    labels = st.sampled_from([None, "a", "b", NO_RELATION, "causes"])
    pairs = [(*ends, label) for ends in combinations(range(len(places)), 2) if (label := draw(labels))]
    return marked(*places, pairs=pairs)


def teams(curators):
    return st.lists(st.tuples(*[markups()] * curators), min_size=1, max_size=4)


MATCHES = st.sampled_from(["exact", "overlap"])


def test_a_rare_label_gives_high_agreement_and_a_low_kappa():
    report = rated(from_counts([[5, 5], [5, 85]], ["a", NO_RELATION]))
    [pair] = json_ready(report.curator_pairs)
    assert (pair["agreement"], pair["kappa"], pair["ac1"]) == approx((0.90, 0.4444, 0.8780), abs=1e-4)
    assert report.team["labels"]["a"]["f1"].value == approx(0.5)


def test_gwets_abstractors():
    """The worked example in the overview of his irrCAC package."""
    report = rated(from_counts([[13, 0, 0], [0, 20, 7], [0, 4, 56]], "abc"))
    assert report.curator_pairs[0]["kappa"].value == approx(0.7964094)
    assert report.team["fleiss_kappa"].value == approx(0.7962397)
    assert report.team["ac1"].value == approx(0.8493305)


def test_krippendorffs_four_observers_with_missing_data():
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    names = dict(zip("12345", NAMES, strict=True))
    rows = [[names.get(value) for value in unit] for unit in zip(*observers, strict=True)]
    assert rated(rows).team["alpha"].value == approx(0.743, abs=5e-4)


@given(rows_of(2))
def test_two_curators_match_scikit_learn(rows):
    first, second = zip(*rows, strict=True)
    assume(len({*first, *second}) > 1)
    report = rated(rows)
    assert report.curator_pairs[0]["kappa"].value == approx(cohen_kappa_score(first, second), abs=1e-9)
    assert (report.matrices[0].confusion()[:5, :5] == confusion_matrix(first, second, labels=NAMES)).all()
    for label in {*first, *second}:
        assert report.team["labels"][label]["f1"].value == approx(
            f1_score(first, second, labels=[label], average="macro")
        )


@given(st.integers(2, 6).flatmap(rows_of))
def test_fleiss_kappa_matches_statsmodels(rows):
    assume(len(np.unique(rows)) > 1)
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(np.array(rows))[0])
    assert rated(rows).team["fleiss_kappa"].value == approx(expected, abs=1e-9)


def test_the_interval_is_near_the_textbook_one_for_independent_pairs():
    counts = [[60, 25], [20, 195]]
    expected = inter_rater.cohens_kappa(np.array(counts))
    interval = rated(from_counts(counts, "ab")).curator_pairs[0]["kappa"].interval
    assert interval == approx((expected.kappa_low, expected.kappa_upp), abs=0.015)


def test_more_pairs_in_the_same_sentences_do_not_narrow_the_interval():
    rows = from_counts([[10, 5], [5, 20]], "ab")
    places = [(n, n + 1) for n in range(5)]
    tenfold = [[marked(*places, pairs=[(*ends, x) for ends in combinations(range(5), 2)]) for x in row] for row in rows]
    wide, same = (report.curator_pairs[0] for report in (rated(rows), report_of(tenfold)))
    assert same["matched"] == 400
    assert same["kappa"].interval == approx(wide["kappa"].interval)


@pytest.mark.parametrize("rows", [[], [("a", None), (None, "b")]])
def test_no_shared_sentence_is_no_data(rows):
    report = rated(rows)
    figures = [report.team[name] for name in ("agreement", "fleiss_kappa", "alpha", "ac1")]
    figures += [report.mentions["exact_f1"], *(pair["kappa"] for pair in report.curator_pairs)]
    assert {(str(each), each.value, each.interval) for each in figures} == {("no data", None, None)}


@pytest.mark.parametrize("curators", [2, 3, 7])
def test_a_single_label_is_undefined(curators):
    report = rated([["a"] * curators] * 9)
    figures = [report.team[name] for name in ("fleiss_kappa", "alpha", "ac1")]
    figures += [report.curator_pairs[0][name] for name in ("kappa", "ac1", "kappa_with_unmatched")]
    assert {(str(each), each.value, each.interval) for each in figures} == {("undefined", None, None)}


@pytest.mark.parametrize("rows", [[("a", "b")], [("a", "a"), ("b", "b")] * 5])
def test_resamples_that_cannot_vary_give_no_interval(rows):
    assert rated(rows).team["agreement"].interval is None


def test_a_part_has_the_figures_of_its_own_sentences():
    rows = from_counts([[60, 25], [20, 395]], "ab") * 2
    for size in (100, 500):
        part, alone = rated(rows).part(range(size))["alpha"], rated(rows[:size]).team["alpha"]
        assert part.value == approx(alone.value)
        assert part.interval == approx(alone.interval, abs=0.02)


def test_the_second_kappa_counts_unmatched_pairs_as_no_relation():
    first = marked((0, 1), (2, 3), (4, 5), pairs=[(0, 1, "a"), (0, 2, "b"), (1, 2, NO_RELATION)])
    second = marked((0, 1), (2, 3), (6, 7), pairs=[(0, 1, "a"), (1, 2, "a")])
    report = report_of([[first, second]])
    [pair] = json_ready(report.curator_pairs)
    assert (pair["matched"], pair["only_first"], pair["only_second"], pair["agreement"]) == (1, 2, 1, 1)
    expected = cohen_kappa_score(["a", "b", NO_RELATION, NO_RELATION], ["a", NO_RELATION, NO_RELATION, "a"])
    assert pair["kappa_with_unmatched"] == approx(expected)
    assert (report.team["unmatched"], report.team["agreement_with_unmatched"].value) == (3, 0.5)


@pytest.mark.parametrize(("label", "agreement"), [("a", 1), ("causes", 0)])
def test_swapped_ends_matter_only_to_a_directed_label(label, agreement):
    both = [marked((0, 1), (2, 3), pairs=[(*ends, label)]) for ends in ((0, 1), (1, 0))]
    assert report_of([both]).curator_pairs[0]["agreement"].value == agreement


def test_overlap_aligns_one_to_one_and_takes_the_closest():
    first = marked((0, 10), (20, 25), pairs=[(0, 1, "a")])
    second = marked((0, 2), (3, 10), (20, 25), pairs=[(0, 2, "b"), (1, 2, "a")])
    exact, overlap = (
        json_ready(report_of([[first, second]], match=how).curator_pairs[0]) for how in ("exact", "overlap")
    )
    assert (exact["matched"], exact["only_first"], exact["only_second"]) == (0, 1, 2)
    assert (overlap["matched"], overlap["only_second"], overlap["agreement"]) == (1, 1, 1)
    assert [overlap["mentions"][name] for name in ("exact_f1", "overlap_f1", "ehost")] == approx([2 / 5, 4 / 5, 1])


def test_a_third_curator_does_not_join_mentions_that_do_not_overlap():
    work = [marked(place, (20, 25), pairs=[(0, 1, "a")]) for place in ((0, 4), (5, 10), (0, 10))]
    assert [pair["matched"] for pair in report_of([work], match="overlap").curator_pairs] == [0, 0, 1]


@pytest.mark.parametrize(("other", "f1"), [((3, 5), 0), ((2, 6), 0), ((1, 3), 1), ((8, 9), 0), ((0, 2, "y"), 0)])
def test_a_gap_a_neighbour_or_another_type_is_no_overlap(other, f1):
    assert report_of([[marked([(0, 2), (6, 8)]), marked(other)]]).mentions["overlap_f1"].value == f1


def test_of_two_types_on_one_span_the_same_type_is_aligned():
    first = marked((0, 1, "x"), (0, 1, "y"), (2, 3), pairs=[(0, 2, "a"), (1, 2, "b")])
    second = marked((0, 1, "y"), (2, 3), pairs=[(0, 1, "b")])
    assert report_of([[first, second]]).curator_pairs[0]["agreement"].value == 1


def test_ehost_gives_the_causal_papers_figure():
    sentences = [[marked((0, 4)), marked((2, 6))]] * 78 + [[marked((0, 4)), marked((0, 4, "y"))]] * 8
    mentions = report_of(sentences).mentions
    assert (mentions["ehost_matches"], mentions["compared"], str(mentions["ehost"])) == (156, 172, "90.7%")
    assert [str(each["ehost"]) for each in mentions["types"].values()] == ["95.1%", "0.0%"]


@given(teams(2))
def test_mention_measures_match_a_count_by_brute_force(sentences):
    def touch(one, other):
        return one.type == other.type and one.start < other.end and other.start < one.end

    def most(ours, theirs):
        if not ours:
            return 0
        ways = [1 + most(ours[1:], theirs - {other}) for other in theirs if touch(ours[0], other)]
        return max([most(ours[1:], theirs), *ways])

    sides = [(first.mentions, second.mentions) for first, second in sentences]
    total = sum(len(ours) + len(theirs) for ours, theirs in sides)
    assume(total)
    touching = sum(any(touch(m, n) for n in b) for side in sides for a, b in (side, side[::-1]) for m in a)
    mentions = json_ready(report_of(sentences).mentions)
    assert mentions["overlap_f1"] == approx(2 * sum(most(ours, set(theirs)) for ours, theirs in sides) / total)
    assert mentions["ehost"] == approx(touching / total)
    assert mentions["exact_f1"] <= mentions["overlap_f1"] <= mentions["ehost"]


@given(teams(3), MATCHES)
def test_every_pair_is_counted_once_and_no_figure_is_nan(sentences, match):
    report = report_of(sentences, match=match)
    json.dumps(everything(report), allow_nan=False)
    sizes = [sum(len(row[who].relations) for row in sentences) for who in range(3)]
    for pair, (first, second) in zip(report.curator_pairs, combinations(sizes, 2), strict=True):
        assert (pair["matched"] + pair["only_first"], pair["matched"] + pair["only_second"]) == (first, second)
    ratings = report.matrices[0]
    counts = ratings.confusion()
    assert counts.sum() == sum(p["matched"] + p["only_first"] + p["only_second"] for p in report.curator_pairs)
    assert all(bool(counts[at]) == bool(len(ratings.in_cell(*at))) for at in zip(*np.tril_indices(8), strict=True))


@given(teams(3), MATCHES)
def test_the_order_of_curators_mentions_and_undirected_ends_changes_nothing(sentences, match):
    def jumbled(markup):
        pairs = [r if r.label == "causes" else Relation(r.tail, r.head, r.label) for r in markup.relations]
        return Markup(tuple(random.Random(1).sample(markup.mentions, len(markup.mentions))), tuple(pairs[::-1]))

    before = everything(report_of(sentences, match=match))
    after = everything(report_of([[jumbled(each) for each in row[::-1]] for row in sentences], match=match))
    assert (after["team"], after["mentions"]) == (before["team"], before["mentions"])
    assert after["pairs"][1]["kappa"] == approx(before["pairs"][1]["kappa"])


@given(rows_of(2))
def test_merging_is_relabelling_and_the_unmerged_figures_stand_beside_it(rows):
    merged = rated(rows, merges={"b": "a"})
    relabelled = rated([[label.replace("b", "a") for label in row] for row in rows])
    assert merged.curator_pairs[0]["kappa"].value == approx(relabelled.curator_pairs[0]["kappa"].value)
    assert merged.curator_pairs[0]["unmerged"]["kappa"] == rated(rows).curator_pairs[0]["kappa"]
    assert merged.team["unmerged"]["alpha"] == rated(rows).team["alpha"]


def test_merges_follow_a_chain():
    assert parse_merges(["a=b", "B = No_Relation"], SCHEMA) == {"a": NO_RELATION, "b": NO_RELATION}


@pytest.mark.parametrize(
    ("merges", "cause"),
    [
        (["a"], "LABEL=LABEL"),
        (["a=z"], "unknown label 'z'"),
        (["a=a"], "circle"),
        (["a=b", "b=a"], "circle"),
        (["a=b", "a=c"], "both"),
        (["a=causes"], "no direction"),
    ],
)
def test_a_bad_merge_names_its_cause(merges, cause):
    with pytest.raises(InputError, match=cause):
        parse_merges(merges, SCHEMA)


def test_stored_names_are_read_as_todays():
    types = (SchemaTerm("z", former_names=("x",)), SchemaTerm("y", merged_into="z"))
    schema = Schema(types, (Label("new", former_names=("a",)), Label("b", merged_into="new"), Label(NO_RELATION)))
    both = [marked((0, 1), (2, 3, kind), pairs=[(0, 1, label)]) for kind, label in ("xa", "yb")]
    report = report_of([both], schema)
    assert (report.team["labels"]["new"]["f1"].value, report.mentions["types"]["z"]["exact_f1"].value) == (1, 1)


def test_accuracy_counts_wrong_missing_and_extra_pairs():
    gold = marked((0, 1), (2, 3), (4, 5), pairs=[(0, 1, "a"), (0, 2, "b"), (1, 2, "c")])
    work = marked((0, 1), (2, 3), (4, 5), (6, 7), pairs=[(1, 0, "a"), (0, 2, "c"), (0, 3, "a")])
    is_gold = np.array([True, False])
    assert accuracy_against_gold(table_of([[gold, work]]), is_gold, ~is_gold)[1].value == 1 / 4
