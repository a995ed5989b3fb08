"""The context words that a log holds, and those that it should."""

from printing import (
    split,
    words_of,
)
from support import buffer, write

from ffts_construct import (
    PartialContext,
    encode,
    read,
)

MESH_DUMPED = [*range(10), 14]

DIAMOND, STREAMS = split(buffer("diamond")), split(buffer("hccl-two-streams"))


def known_words(task):
    found = {}
    for id, context in task.items():
        words = (
            context.words if isinstance(context, PartialContext) else words_of(encode([context]))
        )
        found |= {(id, j): word for j, word in enumerate(words) if word is not None}
    return found


def words_in(contexts, ids=None):
    chosen = range(len(contexts)) if ids is None else ids
    return {(id, j): word for id in chosen for j, word in enumerate(words_of(contexts[id]))}


def tasks_in(text, name="test.log"):
    return list(read(write(name, text)))
