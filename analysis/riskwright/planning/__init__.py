"""From a study to a plan, with every check that needs no fit."""
