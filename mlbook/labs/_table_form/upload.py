"""A file that arrives from the browser in pieces, and is held in memory."""

import io
from dataclasses import dataclass, field

from mlbook.datasets import CsvFile

UNFINISHED = "The upload has not finished. Wait for it or, if it has stopped, upload again."


@dataclass
class Upload:
    name: str
    size: int | None  # None for one that an earlier kernel held
    data: bytearray = field(default_factory=bytearray)

    @property
    def wants_more(self) -> bool:
        return self.size is not None and len(self.data) < self.size <= CsvFile.MOST_BYTES

    def file(self) -> io.BytesIO:
        if self.size is None:
            raise ValueError(
                f"The upload of {self.name} was lost when the kernel stopped. Upload it again in "
                "the form, and your choices will come back. Or press “Forget the upload”."
            )
        CsvFile.check_size(self.size)
        if self.wants_more:
            raise ValueError(UNFINISHED)
        return io.BytesIO(self.data)
