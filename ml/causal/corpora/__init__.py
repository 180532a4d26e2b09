"""Downloads the public training corpora, and reads each into LabelledSentences."""
