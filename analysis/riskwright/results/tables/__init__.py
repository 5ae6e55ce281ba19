"""The tables of results/tables.json: the facts of a run that are not estimates.

Each table has one type of row, a subclass of `Row` in a file of this folder.
"""
