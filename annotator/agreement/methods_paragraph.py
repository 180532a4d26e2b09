"""A paragraph for a paper's methods section. It states only what the project's records show."""

from collections.abc import Iterator

from annotator.agreement.study import AgreementStudy
from annotator.agreement.summaries import Headline, headline, kappas, with_interval
from annotator.core.template_filters import counted
from ml.agreement.bootstrap import DRAWS


def methods_paragraph(study: AgreementStudy) -> str:
    labels = _labels(study) if study.has_labels else ()
    return " ".join(
        [*_design(study), *labels, *_attributes(study), *_mentions(study), *_calibration_and_adjudication(study)]
    )


def _figure_text(figure: Headline) -> str:
    """The figure with its interval. With merges, both the unmerged and the merged figure."""
    if figure.unmerged is None:
        return with_interval(figure.figure)
    return f"{with_interval(figure.unmerged)} unmerged and {with_interval(figure.figure)} merged"


def _design(study: AgreementStudy) -> Iterator[str]:
    counts, team, options = study.counts, study.report.team, study.options
    within = f" of the calibration set “{options.calibration.name}”" if options.calibration else ""
    people = counted(counts["curators"], "curator")
    yield f"In all, {people} annotated {counted(counts['sentences'], study.noun)}{within}."
    if options.curators:
        yield "Work by the project's other curators is not included here."
    if study.has_labels:
        names = [label.name for label in study.project.schema.current_labels]
        ends = "entities" if study.project.schema.whole_documents else "mentions"
        yield f"They marked mentions, and gave pairs of {ends} one of {len(names)} labels ({', '.join(names)})."
    blind = "" if counts["imported"] else " independently, without suggestions or sight of each other's work,"
    yield (
        f"Agreement was measured in Axonote on the {counted(team['sentences'], study.noun)} "
        f"({team['sentences'] / counts['sentences']:.1%}) annotated{blind} by at least two curators."
    )
    apart = {
        "marked unusable": counts["unusable"],
        "made with suggestions or precedents": counts["assisted"],
        "made after seeing others' work": counts["after_seeing_others"],
    }
    if left_out := [f"{counted(count, 'annotation')} {why}" for why, count in apart.items() if count]:
        yield f"We left out {' and '.join(left_out)}."


def _labels(study: AgreementStudy) -> Iterator[str]:
    team, (kappa, second) = study.report.team, kappas(study)
    how = "identical" if study.options.match == "exact" else "overlapping"
    basis = f"{how} mention spans"
    if study.project.schema.whole_documents:
        basis = "concept identifiers or, for an entity with none, on overlapping mentions"
    yield (
        f"Pairs were aligned one to one on {basis}, giving {counted(team['matched'], 'pair')} labelled by "
        f"at least two curators and {team['unmatched']:,} labelled by only one."
    )
    if study.options.merges:
        yield f"Figures are given both unmerged and after merging {study.options.merged}."
    figures = [
        headline("percent agreement", team, "agreement"),
        kappa,
        headline("Krippendorff's alpha", team, "alpha"),
        headline("Gwet's AC1", team, "ac1"),
    ]
    yield f"On the matched pairs, {'; '.join(f'{each.name} was {_figure_text(each)}' for each in figures)}."
    yield f"Counting a pair as no-relation for any curator who lacked it, {kappa.name} was {_figure_text(second)}."


def _attributes(study: AgreementStudy) -> Iterator[str]:
    for each in (each for each in study.attributes if each["set"]):
        yield (
            f"For the attribute {each['name']}, on {counted(each['matched'], each['on'])}, percent agreement was "
            f"{with_interval(each['agreement'])} and Krippendorff's alpha was {with_interval(each['alpha'])}."
        )


def _mentions(study: AgreementStudy) -> Iterator[str]:
    mentions = study.report.mentions
    yield (
        f"For mentions, F1 between curators was {with_interval(mentions['exact_f1'])} by exact match and "
        f"{with_interval(mentions['overlap_f1'])} by overlap; eHOST's measure, matches over all annotations, was "
        f"{mentions['ehost']} ({mentions['ehost_matches']:,} of {mentions['compared']:,})."
    )
    on_papers = any(each["set"] and each["on"] == "document" for each in study.attributes)
    papers = ", or of documents for a document's attribute" if on_papers else ""
    yield f"Intervals are percentiles of {DRAWS:,} bootstrap resamples of {study.noun}s{papers}."


def _calibration_and_adjudication(study: AgreementStudy) -> Iterator[str]:
    measure = "Krippendorff's alpha" if study.has_labels else "F1 by overlap"
    sets = [
        _figure_text(headline("", each, "alpha") if study.has_labels else headline("", each["mentions"], "overlap_f1"))
        + f" on {counted(each['sentences'], study.noun)} under guidelines version {each['guidelines']}"
        for each in study.calibrations
        if each["sentences"]
    ]
    if sets and not study.options.calibration:
        series = "; then ".join(sets)
        yield f"These figures include {counted(len(sets), 'calibration set')}, where {measure} was {series}."
    settled, disputed = study.counts["adjudicated_sentences"], study.counts["disputed_sentences"]
    if settled:
        yield f"A lead adjudicated {counted(settled, study.noun)}; the figures are those from before adjudication."
    if disputed:
        yield f"The gold standard leaves out {counted(disputed, study.noun)} still in dispute."
