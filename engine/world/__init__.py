"""A first-person 3D world, rendered in software. Importing it registers its environments."""

import gymnasium

ENVIRONMENTS = {
    "Select": "pair",
    "Word": "word",
    "Attributes": "attributes",
    "Size": "size",
    "Shade": "shade",
    "NextTo": "next-to",
    "TwoRooms": "two-rooms",
    "InRoom": "in-room",
}

for _name, _task in ENVIRONMENTS.items():
    gymnasium.register(
        f"groundtree/{_name}-v0",
        entry_point=f"{__name__}.environments:WorldEnv",
        vector_entry_point=f"{__name__}.environments:WorldVectorEnv",
        kwargs={"task": _task},
    )
