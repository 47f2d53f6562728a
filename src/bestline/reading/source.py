"""A file, a pipe or an upload as one stream of bytes."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, Any

from bestline.errors import DataError

CHUNK_BYTES = 4 << 20
_DESCRIPTORS = ("/dev/fd/", "/dev/stdin", "/proc/self/fd/")
# Each chunk comes with the number of stored bytes read so far.
Chunks = Iterator[tuple[bytes, int]]


class Stream:
    """Where bytes come from: a path, content in memory, or with neither, standard input."""

    def __init__(self, name: str, path: Path | None = None, content: bytes | str | None = None):
        self.name = name if name.isprintable() else repr(name)
        self.path = path
        self.content = content.encode(errors="replace") if isinstance(content, str) else content
        self.encoding = "utf-8" if isinstance(content, str) else None
        is_stream = path is None or path.is_fifo() or path.is_char_device()
        self.is_pipe = content is None and (is_stream or str(path).startswith(_DESCRIPTORS))
        self.is_packed = False
        self._peeked: list[tuple[bytes, int]] = []
        self._pipe = self._read() if self.is_pipe else None

    @property
    def size(self) -> int | None:
        """The number of stored bytes, if that is known."""
        if self.content is not None:
            return len(self.content)
        return self.path.stat().st_size if self.path and self.path.is_file() else None

    def peek(self) -> Chunks:
        """Yield the bytes like `chunks`, but keep what is taken from a pipe."""
        if not self.is_pipe:
            yield from self._read()
            return
        pipe = self._unread_pipe()
        yield from self._peeked[:]
        for chunk in pipe:
            self._peeked.append(chunk)
            yield chunk

    def chunks(self) -> Chunks:
        """Yield all the bytes, unpacked."""
        if not self.is_pipe:
            return self._read()
        pipe, self._pipe = self._unread_pipe(), None
        return chain(self._peeked, pipe)

    def _unread_pipe(self) -> Chunks:
        if self._pipe is None:
            raise DataError("a pipe can be read only once; save the data to a file")
        return self._pipe

    def _read(self) -> Chunks:
        try:
            with ExitStack() as stack:
                stored = _Counted(self._open(stack))
                self.is_packed = stored.start == b"\x1f\x8b"
                read = _unpacking(stored) if self.is_packed else stored.read
                is_plain = not (self.is_packed or self.is_pipe)
                while chunk := read(stored.to_line_end() if is_plain else CHUNK_BYTES):
                    yield chunk, stored.count
                    if len(chunk) < CHUNK_BYTES:  # a terminal would wait for a second Ctrl-D
                        return
        except OSError as error:
            raise DataError(f"cannot be read: {(error.strerror or str(error)).lower()}") from None

    def _open(self, stack: ExitStack) -> IO[bytes]:
        if self.content is not None:
            return io.BytesIO(self.content)
        return stack.enter_context(self.path.open("rb")) if self.path else sys.stdin.buffer


def _unpacking(stored: "_Counted") -> Callable[[int], bytes]:
    from isal import igzip, isal_zlib  # over twice as fast as the standard library's

    file: Any = igzip.IGzipFile(fileobj=stored)
    damage: Any = EOFError, isal_zlib.error, igzip.BadGzipFile

    def read(size: int) -> bytes:
        try:
            return bytes(file.read(size))
        except damage:
            raise DataError("the gzip file is cut short or damaged; fetch it again") from None

    return read


class _Counted(io.RawIOBase):
    """A stream that shows its first two bytes and counts the rest, since a pipe cannot seek."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.start = self._unread = stream.read(2)
        self.count = 0

    def to_line_end(self) -> int:
        """Return a size to read that ends on a line, so that blocks need not be copied together."""
        here = self._stream.tell()
        self._stream.seek(self.count + CHUNK_BYTES)
        rest = len(self._stream.readline(CHUNK_BYTES // 64))
        self._stream.seek(here)
        return CHUNK_BYTES + rest

    def read(self, size: int = -1) -> bytes:
        start, self._unread = self._unread[:size], self._unread[size:]
        data = start + self._stream.read(size - len(start))
        self.count += len(data)
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
