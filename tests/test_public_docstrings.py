"""Everything that users import is documented in full."""

import dataclasses
import inspect
import re

import pytest

import riskwright
from make_api import returned_classes
from riskwright import measures, models

EXPORTED = [
    thing
    for module in (riskwright, measures, models)
    for name in module.__all__
    if callable(thing := getattr(module, name)) and (module is not measures or name == "estimate")
]
FUNCTIONS = [thing for thing in EXPORTED if inspect.isfunction(thing)]
RETURNED = returned_classes()
METHODS = [
    member
    for kind in RETURNED
    for name, member in vars(kind).items()
    if inspect.isfunction(member) and not name.startswith("_")
]
# Users build these themselves. `Results` is only ever returned, and an error is only caught.
CONSTRUCTED = [thing for thing in EXPORTED if thing.__module__.startswith("riskwright.models")]


def by_name(things):
    return pytest.mark.parametrize("thing", things, ids=lambda thing: thing.__qualname__)


def described(thing, section):
    """The names that a section of the docstring lists, each with a description under it."""
    parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(thing.__doc__ or ""), flags=re.M)
    body = dict(zip(parts[1::2], parts[2::2], strict=True)).get(section, "")
    heads = re.findall(r"^(\S.*)\n +\S", body, flags=re.M)
    return {name.strip("* ") for head in heads for name in head.partition(" : ")[0].split(",")}


@by_name(list(dict.fromkeys([*FUNCTIONS, *METHODS, *CONSTRUCTED])))
def test_every_parameter_is_described_and_no_other(thing):
    assert described(thing, "Parameters") == set(inspect.signature(thing).parameters) - {"self"}


@by_name(FUNCTIONS)
def test_every_function_says_what_it_returns(thing):
    assert described(thing, "Returns")


@by_name([each for each in FUNCTIONS if each is not riskwright.check])
def test_every_function_but_check_says_what_it_raises(thing):
    assert described(thing, "Raises")


@by_name([kind for kind in RETURNED if "__dataclass_fields__" in vars(kind)])
def test_every_attribute_of_a_returned_object_is_described(thing):
    assert {field.name for field in dataclasses.fields(thing)} <= described(thing, "Attributes")
