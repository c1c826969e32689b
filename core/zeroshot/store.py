"""Pair vectors on disk: a file of fixed-size records that only grows.

Vectors are derived data. A record that was torn or damaged fails its checksum, counts as missing, and is
encoded again.
"""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock

from core.classes import Indices, Mask
from core.zeroshot.vectors import PairVectors, record_type

_RECORDS_AT_ONCE = 20_000


class VectorStore:
    def __init__(self, path: Path, part_size: int) -> None:
        self.path = path
        self._record = np.dtype([("checksum", "<u4"), ("id", "<i8"), ("vector", record_type(part_size))])
        self._rows: dict[int, int] = {}
        self._scanned = 0
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        self.refresh()

    def refresh(self) -> None:
        """Take in what other processes have added."""
        while (count := min(self._whole_records() - self._scanned, _RECORDS_AT_ONCE)) > 0:
            records = np.fromfile(self.path, self._record, count, offset=self._scanned * self._record.itemsize)
            sound = np.flatnonzero(records["checksum"] == self._checksums(records))
            self._rows.update(zip(records["id"][sound].tolist(), (sound + self._scanned).tolist(), strict=True))
            self._scanned += count

    def has(self, ids: Indices) -> Mask:
        return np.fromiter(map(self._rows.__contains__, ids.tolist()), dtype=bool, count=len(ids))

    def read(self, ids: Indices) -> PairVectors:
        if not len(ids):
            return np.zeros(0, self._record["vector"])
        records = np.memmap(self.path, self._record, mode="r", shape=(self._scanned,))
        return np.asarray(records[[self._rows[pair_id] for pair_id in ids.tolist()]]["vector"])

    def add(self, ids: Sequence[int], vectors: PairVectors) -> None:
        records = np.zeros(len(ids), self._record)
        records["id"], records["vector"] = ids, vectors
        records["checksum"] = self._checksums(records)
        with FileLock(self.path.with_suffix(".lock")), self.path.open("r+b") as file:
            file.seek(self._whole_records() * self._record.itemsize)
            file.write(records.tobytes())
        self.refresh()

    def _whole_records(self) -> int:
        return self.path.stat().st_size // self._record.itemsize

    def _checksums(self, records: PairVectors) -> list[int]:
        return [zlib.crc32(record[4:].data) for record in records.view(np.uint8).reshape(-1, self._record.itemsize)]
