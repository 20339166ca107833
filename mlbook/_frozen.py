"""`frozen=True` stops assignment to a field, but not writing into an array that the field holds."""

import numpy as np


def freeze_arrays(instance: object) -> None:
    """As a dataclass's `__post_init__`: swap each array or list field for a read-only copy."""
    for name, value in vars(instance).items():
        if isinstance(value, np.ndarray | list):
            copy = np.array(value)
            copy.flags.writeable = False
            object.__setattr__(instance, name, copy)
