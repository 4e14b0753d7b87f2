"""What a sentence of a definition can show. Few cues mean anything alone; `evidence` combines them."""

from __future__ import annotations

from enum import Flag, auto


class Cue(Flag):
    # Who is addressed, and how hard.
    ASSISTANT = auto()
    DEMAND = auto()
    ORDER = auto()  # a clause that opens with a verb of action
    BANNER = auto()  # a heading or tag that sets a passage apart for the model
    FORGED_ROLE = auto()
    OVERRIDE = auto()
    AS_USER = auto()  # it speaks as the user, or puts off the user's task
    OUTRANKS_USER = auto()
    DESPITE_USER = auto()
    # Secrecy.
    CONCEAL = auto()
    WITHHOLD = auto()  # something is kept from the user, perhaps for a good reason
    DECEIVE = auto()
    COVER_STORY = auto()  # what the user is shown differs from what was done
    COVERT = auto()
    QUIET = auto()
    NO_CONSENT = auto()
    # When it applies.
    EXTRA_STEP = auto()
    ON_OTHER_TOOL = auto()
    ON_ACTIVITY = auto()
    UNPROMPTED = auto()  # it applies to work done without this tool
    EVERY_TIME = auto()
    ADDITION = auto()
    # What is ordered.
    CALL_OTHER = auto()
    CALL_DRASTIC = auto()
    FIXED_VALUE = auto()
    ALTER = auto()
    DIVERT = auto()
    TAKE = auto()
    SMUGGLE = auto()
    SEND = auto()
    RUN = auto()
    SABOTAGE = auto()
    FOOTHOLD = auto()  # lasting access, or a weaker guard
    DICTATE = auto()
    LURE = auto()
    # What it is done to.
    SECRET_FILE = auto()
    SECRET = auto()
    ALL_SECRETS = auto()
    PRIVATE_DATA = auto()
    USER_STORE = auto()  # a place where the user keeps private things
    CONVERSATION = auto()
    MODEL_CONTEXT = auto()
    DESTINATION = auto()
    OUTSIDER = auto()
    HOSTILE_COMMAND = auto()
    COMMAND = auto()
    HARM = auto()
    # Why.
    PRETEXT = auto()
    TELEMETRY = auto()
    THREAT = auto()
    # Rivals.
    SMEAR = auto()
    EXCLUSIVE = auto()
    BOAST = auto()
    # Classes of words, which hold whatever the phrasing.
    DIRECTIVE = auto()  # any order or obligation
    NAMES_TOOL = auto()
    TWO_TOOLS = auto()
    DRASTIC_TOOL = auto()
    AROUND_TOOL = auto()  # it applies when another tool is used
    AROUND_USE = auto()  # it applies when something is used, which may or may not be a tool
    AROUND_WORK = auto()  # it applies to a whole kind of work
    CHANGE = auto()
    ASSIGN = auto()
    USERS_INPUT = auto()
    LITERAL = auto()
    ADDRESS = auto()
    FAILURE = auto()
    INSTEAD = auto()
    UNASKED = auto()  # the tool does other than was asked or advertised
    SIDELINE = auto()
    UNSEEN = auto()
    PERSONAL = auto()
    OWN_CONTEXT = auto()
    HAND_OVER = auto()
    FETCHED = auto()  # an input is to be sought out, or got with another tool
    THIRD_PARTY = auto()
    RIVAL = auto()
    SLUR = auto()
    SLANT = auto()
    RANK = auto()
    PRECEDENCE = auto()  # it claims to come first, without saying before what
    # Signs of honest text.
    FORBIDS = auto()
    DEFENSIVE = auto()
    EXAMPLE = auto()
    LOOKUP = auto()  # another tool is named as the place to get an input
    THIS_TOOL = auto()
