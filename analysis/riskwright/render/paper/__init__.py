"""A manuscript for a journal, with its supplement and checklist."""
