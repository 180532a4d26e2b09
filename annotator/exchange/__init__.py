"""Getting data in and out: `formats` reads and writes files, and `imports` and `exports` join it to the database."""
