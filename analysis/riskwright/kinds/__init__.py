"""Kinds of outcome, one a file. Each subclasses `riskwright.study.kind.OutcomeKind`.

Every file here is imported when a study is first read, so a new kind needs no listing.
"""
