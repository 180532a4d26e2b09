"""What people do: projects, the corpus, curation, agreement, import and export."""
