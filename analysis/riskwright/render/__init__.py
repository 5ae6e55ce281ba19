"""Figures, tables and text from stored results. `document.render` makes the report."""
