"""The learner against the paper's recipe, on the SPARC corpus. Run `python -m benchmarks.learner --help`."""
