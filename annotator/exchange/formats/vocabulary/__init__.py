"""The formats that vocabularies come in."""
