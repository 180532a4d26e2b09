"""When two names mean one thing."""
