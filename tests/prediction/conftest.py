from tests.learning.conftest import electra, lab, trained

__all__ = ["electra", "lab", "trained"]
