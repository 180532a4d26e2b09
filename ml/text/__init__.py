"""Plain text: decoding, sentence splitting, vocabulary matching and abbreviations."""
