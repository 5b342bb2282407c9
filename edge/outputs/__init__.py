"""Where messages go."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.geometry import Image
    from edge.messages import Message


class Output:
    """The frame loop calls `publish`, which must be quick, and must neither raise nor edit a message."""

    @property
    def problems(self) -> Sequence[str]:
        """What is wrong now, for `status`."""
        return ()

    @property
    def loss(self) -> str | None:
        """What it has failed to keep since it was opened."""
        return None

    def publish(self, messages: list[Message], image: Image | None) -> None:
        """Take what one turn of the loop said. With an image, the first message is its `frame`.

        The image belongs to the caller and may be reused after this returns.
        """
        raise NotImplementedError

    def close(self) -> None:
        pass
