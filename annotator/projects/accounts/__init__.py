"""A person's own account: signing in, passwords and API tokens."""
