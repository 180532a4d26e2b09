"""Asking a chat completions endpoint for suggestions. Only `client` loads the client library."""
