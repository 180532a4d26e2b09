"""The learner on three corpora, and against the paper's recipe. Run `python -m benchmarks.learner --help`."""
