"""A file, a pipe or an upload as one stream of bytes."""

import gzip
import io
import sys
import zlib
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from bestline.errors import DataError

CHUNK_BYTES = 4 << 20
# Each chunk comes with the number of stored bytes read so far.
Chunks = Generator[tuple[bytes, int], None, None]


class Source:
    """Where bytes come from: a path, content in memory, or with neither, standard input."""

    def __init__(self, name: str, path: Path | None = None, content: bytes | str | None = None):
        self.name = name if name.isprintable() else repr(name)
        self.path = path
        self.content = content.encode(errors="replace") if isinstance(content, str) else content
        self.encoding = "utf-8" if isinstance(content, str) else None
        is_stream = path is None or path.is_fifo() or path.is_char_device()
        self.is_pipe = content is None and (is_stream or str(path).startswith(_DESCRIPTORS))
        self.is_packed = False
        self._head: tuple[bytes, int] | None = None
        self._rest: Chunks | None = None

    @property
    def size(self) -> int | None:
        """The number of stored bytes, if that is known."""
        if self.content is not None:
            return len(self.content)
        return self.path.stat().st_size if self.path and self.path.is_file() else None

    def head(self) -> bytes:
        """Return the first chunk, without using up a pipe."""
        if not self.is_pipe:
            return next(self._read(), (b"", 0))[0]
        if self._head is None:
            self._rest = self._read()
            self._head = next(self._rest, (b"", 0))
        return self._head[0]

    def chunks(self) -> Chunks:
        """Yield all the bytes, unpacked."""
        if not self.is_pipe:
            yield from self._read()
            return
        self.head()
        rest, self._rest = self._rest, None
        if rest is None or self._head is None:
            raise DataError("a pipe can be read only once; save the data to a file")
        yield self._head
        yield from rest

    def _read(self) -> Chunks:
        try:
            with ExitStack() as stack:
                stored = _Counted(self._open(stack))
                self.is_packed = stored.start == b"\x1f\x8b"
                read = gzip.GzipFile(fileobj=stored).read if self.is_packed else stored.read
                while chunk := read(CHUNK_BYTES):
                    yield chunk, stored.count
                    if len(chunk) < CHUNK_BYTES:  # a terminal would wait for a second Ctrl-D
                        return
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise DataError("the gzip file is cut short or damaged; fetch it again") from None
        except OSError as error:
            raise DataError(f"cannot be read: {(error.strerror or str(error)).lower()}") from None

    def _open(self, stack: ExitStack) -> IO[bytes]:
        if self.content is not None:
            return io.BytesIO(self.content)
        return stack.enter_context(self.path.open("rb")) if self.path else sys.stdin.buffer


_DESCRIPTORS = ("/dev/fd/", "/dev/stdin", "/proc/self/fd/")


class _Counted(io.RawIOBase):
    """A stream that shows its first two bytes and counts the rest, since a pipe cannot seek."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.start = self._unread = stream.read(2)
        self.count = 0

    def read(self, size: int = -1) -> bytes:
        start, self._unread = self._unread[:size], self._unread[size:]
        data = start + self._stream.read(size - len(start))
        self.count += len(data)
        return data
