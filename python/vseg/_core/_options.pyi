from typing import Self

from typing_extensions import dataclass_transform

@dataclass_transform(frozen_default=True, kw_only_default=True)
class Options:
    """What the option structs have in common. It is no base class at run time."""

    def replace(self, **fields: float | Options) -> Self: ...
