from collections.abc import Iterable, Sequence


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, or nothing if there are no rows."""
    if lines := [f"| {' | '.join(map(str, row))} |" for row in rows]:
        print(f"| {' | '.join(heads)} |", "|---" * len(heads) + "|", *lines, sep="\n", end="\n\n", flush=True)
