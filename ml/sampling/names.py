"""The sampling strategies that a lead can choose. Importable without modAL."""

STRATEGIES = {
    "uncertainty": "The pair whose probability of any target label is nearest 0.5",
    "margin": "The pair whose two likeliest outcomes are closest",
    "entropy": "The pair whose outcomes are most evenly spread",
    "diverse": "Uncertain sentences whose words differ most from each other",
    "random": "No use of the model",
}
