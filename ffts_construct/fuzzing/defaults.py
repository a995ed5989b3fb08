"""The bounds of a fuzzing run, where the command's help can read them without Hypothesis."""

EXAMPLES = 400
SECONDS = 45.0
TIMEOUT = 3.0
SHRINK_SECONDS = 40.0
MAX_OPERATIONS = 600
MAX_LIST = 65_537
MAX_STREAMS = 300
