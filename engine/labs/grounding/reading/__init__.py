"""A policy learned directly from reward. Importing this registers its Gymnasium environments."""

import gymnasium

from groundtree.engine.labs.grounding.settings import POD_BAY

for _name, _data in (("PodBay", POD_BAY), ("Sail", "sail")):
    gymnasium.register(
        f"groundtree/{_name}-v0", f"{__name__}.environment:ReadingEnv", kwargs={"data": _data}
    )
