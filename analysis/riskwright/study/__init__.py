"""The study file and the dictionary: their schemas and their messages."""

from riskwright.study.dictionary import Variable
from riskwright.study.document import Document, Key, Section
from riskwright.study.load import Study, load_study

__all__ = ["Document", "Key", "Section", "Study", "Variable", "load_study"]
