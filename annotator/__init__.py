"""What people do: projects, the corpus, curation, agreement, import and export."""

__version__ = "0.1.0"
