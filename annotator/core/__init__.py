"""What every app uses: the REST layer, prepared SQL, charts, and page and command helpers. It imports no app."""
