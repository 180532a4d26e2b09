"""Whether a score rests on enough gold to be shown."""

from typing import Any

from annotator.core.template_filters import counted

# With 20 right out of 20, the 95% interval still reaches down to 84%.
MIN_SENTENCES = 20
MIN_TARGETS = 20
# The least for one label, mention type or error band, and for the non-target pairs that precision depends on.
MIN_SUPPORT = 10


def _lacking(*needs: tuple[int, int, str]) -> str:
    return " and ".join(counted(least - has, f"more {noun}") for has, least, noun in needs if has < least)


def shortfall(test: dict[str, Any], noun: str = "sentence") -> str:
    """What the test set lacks for the overall scores to be shown, such as "3 more sentences". Empty if nothing."""
    sentences, positives = (test.get("sentences", 0), MIN_SENTENCES, noun), test.get("positives", 0)
    if "confusion" not in test:
        return _lacking(sentences, (positives, MIN_TARGETS, "mention"))
    others = (test["pairs"] - positives, MIN_SUPPORT, "non-target pair")
    return _lacking(sentences, (positives, MIN_TARGETS, "target pair"), others)


def mention_shortfall(mentions: dict[str, Any], noun: str = "sentence") -> str:
    return _lacking(
        (mentions["sentences"], MIN_SENTENCES, noun), (mentions["tagger"]["support"], MIN_TARGETS, "mention")
    )


def if_supported(row: dict[str, Any], support: int) -> dict[str, Any]:
    """A table's row, without its percentages if they would rest on too few examples."""
    return row if support >= MIN_SUPPORT else row | dict.fromkeys(("precision", "recall", "f1"))
