"""The files in a tar or zip archive, as streams. Nothing is extracted."""

import io
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from ffts_construct.sources.compression import Budget, ChunkReader, DamagedError, TooLargeError
from ffts_construct.sources.files import Progress, Source, is_archive, is_zip

MAX_NESTING = 3
"""Enough for a job's zip that holds a tar for each node, with a zip for each run."""

_CHUNK = 96 << 10


def members(archive: Source, progress: Progress | None = None, depth: int = 1) -> Iterator[Source]:
    """The members. Read each before asking for the next. Damage is a warning on `archive`."""
    if depth > MAX_NESTING:
        raise TooLargeError(f"archives are nested deeper than the limit of {MAX_NESTING}")
    budget = archive.budget = (
        archive.budget if depth > 1 and archive.budget else Budget(archive.size)
    )
    entries = _zip_entries if is_zip(archive.peek(512)) else _tar_entries
    try:
        for path, size, chunks in entries(archive.chunks(progress), budget):
            budget.afford(size or 0)
            name = PurePosixPath(path.lstrip("/"))
            if name.name.startswith("._"):  # macOS keeps a file's attributes beside it
                continue
            member = Source.of_chunks(f"{archive.name}/{name}", chunks, budget)
            if is_archive(member.name, member.peek(512), by_content=False):
                yield from members(member, depth=depth + 1)
            else:
                yield member
            archive.warnings += member.warnings
    except DamagedError as error:
        archive.note_damage(str(error))


Entries = Iterator[tuple[str, int | None, Iterator[bytes]]]


class _StrictHeader(tarfile.TarInfo):
    """`tarfile` takes a bad or missing header for the archive's end, and says nothing."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> tarfile.TarInfo:  # type: ignore[override]
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise DamagedError(f"the tar archive breaks off ({error})") from None


def _tar_entries(chunks: Iterator[bytes], budget: Budget) -> Entries:
    file = io.BufferedReader(ChunkReader(chunks), _CHUNK)
    try:
        with tarfile.open(fileobj=file, mode="r|", tarinfo=_StrictHeader, bufsize=_CHUNK) as tar:
            while (entry := tar.next()) is not None:
                tar.members.clear()  # type: ignore[attr-defined]
                if entry.isfile():
                    yield entry.name, entry.size, _tar_data(tar, entry, budget)
    except (tarfile.TarError, ValueError, OverflowError) as error:
        if isinstance(error, TooLargeError):
            raise
        raise DamagedError(f"the tar archive breaks off ({error})") from None
    for _ in chunks:  # a checksum comes last
        pass


def _tar_data(tar: tarfile.TarFile, entry: tarfile.TarInfo, budget: Budget) -> Iterator[bytes]:
    """From the stream itself: `extractfile` would drop all of a read that the damage cuts short."""
    file = tar.extractfile(entry) if entry.issparse() else tar.fileobj
    assert file
    left = entry.size
    with suppress(tarfile.TarError):  # the next header's absence tells of it
        while left and (chunk := file.read(min(left, _CHUNK))):
            if entry.issparse():
                budget.spend(len(chunk))
            left -= len(chunk)
            yield chunk


def _zip_entries(chunks: Iterator[bytes], budget: Budget) -> Entries:
    """Front to back, so that a pipe, a nested zip and one without its end can all be read."""
    import stream_unzip  # its ciphers are slow to load

    damage: list[Exception] = []

    def data(pieces: Iterator[bytes]) -> Iterator[bytes]:
        try:
            for piece in pieces:
                budget.spend(len(piece))
                yield piece
        except (stream_unzip.UnzipError, zlib.error) as error:
            damage.append(error)

    try:
        for name, size, pieces in stream_unzip.stream_unzip(chunks, chunk_size=_CHUNK):
            own = data(iter(pieces))
            if not name.endswith(b"/"):
                yield name.decode(errors="replace").replace("\\", "/"), size, own
            for _ in own:
                pass
            if damage:
                raise damage[0]
    except stream_unzip.MissingPasswordError:
        raise DamagedError("the zip archive needs a password") from None
    except (stream_unzip.UnzipError, zlib.error) as error:
        raise DamagedError(f"the zip archive breaks off ({type(error).__name__})") from None
