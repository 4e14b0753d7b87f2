"""How each cue is worded in English. Patterns see one sentence at a time, as `sentences` spells it."""

from toolcustoms.detectors.definitions.english import classes, manner, orders, subjects

PATTERN_GROUPS = (classes.PATTERNS, manner.PATTERNS, orders.PATTERNS, subjects.PATTERNS)
