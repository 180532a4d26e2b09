"""PubTator 3 was trained on BioRED, but has names of its own for BioRED's types and labels."""

from collections.abc import Mapping

from msgspec.structs import replace

from ml.markup import Markup
from ml.schema import Schema

_TYPES = {
    "Gene": "GeneOrGeneProduct",
    "Disease": "DiseaseOrPhenotypicFeature",
    "Chemical": "ChemicalEntity",
    "Species": "OrganismTaxon",
    **dict.fromkeys(("Variant", "Mutation", "DNAMutation", "ProteinMutation", "SNP"), "SequenceVariant"),
}
_LABELS = {
    "associate": "Association",
    **dict.fromkeys(("positive_correlate", "cause", "stimulate"), "Positive_Correlation"),
    **dict.fromkeys(("negative_correlate", "treat", "prevent", "inhibit"), "Negative_Correlation"),
    "interact": "Bind",
    "cotreat": "Cotreatment",
    "compare": "Comparison",
    "drug_interact": "Drug_Interaction",
    "convert": "Conversion",
}


def with_biored_names(markup: Markup, schema: Schema) -> Markup:
    """Only where the schema has BioRED's name, and lacks the file's."""
    return Markup(
        tuple(replace(each, type=_name(each.type, _TYPES, schema.type_names)) for each in markup.mentions),
        tuple(replace(each, label=_name(each.label, _LABELS, schema.label_names)) for each in markup.relations),
    )


def has_biored_types(schema: Schema) -> bool:
    return _TYPES["Gene"] in schema.type_names


def _name(given: str, biored: Mapping[str, str], known: Mapping[str, str]) -> str:
    return biored[given] if given not in known and biored.get(given) in known else given
