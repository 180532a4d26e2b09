"""The sampling strategies that a lead can choose. Importable without modAL."""

from ml.errors import InputError

DEFAULT_STRATEGY = "uncertainty"
STRATEGIES = {
    "uncertainty": "Those that the model is least sure of, which teach it most",
    "likeliest": "Those most likely to hold a relation that you are looking for",
    "margin": "The pair whose two likeliest outcomes are closest",
    "entropy": "The pair whose outcomes are most evenly spread",
    "diverse": "Uncertain sentences whose words differ most from each other",
    "random": "No use of the model",
}


def check_strategy(strategy: str) -> None:
    if strategy not in STRATEGIES:
        raise InputError(f'There is no sampling strategy "{strategy}". Choose from {", ".join(STRATEGIES)}.')
