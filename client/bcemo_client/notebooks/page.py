"""The decision maker's page, in a frame."""

import html
from dataclasses import dataclass, field


@dataclass(frozen=True)
class InlinePage:
    """A notebook shows it if it is a cell's last value, or is given to `display`."""

    address: str = field(repr=False)
    height: int
    note: str = ""

    def _repr_html_(self) -> str:
        frame = (
            f'<iframe src="{html.escape(self.address)}" title="bcemo" referrerpolicy="no-referrer"'
            f' style="width: 100%; height: {int(self.height)}px; border: 0"></iframe>'
        )
        return frame + f"<p>{html.escape(self.note)}</p>" * bool(self.note)
