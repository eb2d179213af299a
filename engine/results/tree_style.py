"""How a figure draws its trees, as plain data."""

import msgspec


class TreeStyle(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    tags: bool = True

    @property
    def named(self) -> list[str]:
        """Return the nodes that this names, as `Canvas.part` is given them."""
        return []
