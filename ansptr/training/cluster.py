"""This process's part in the cluster that TF_CONFIG describes. Importing this does not import TensorFlow."""

import json
import os

from ansptr.errors import InputError

NOT_A_CLUSTER = "TF_CONFIG is not a cluster and this process's task in it"


def is_in_cluster() -> bool:
    return bool(os.environ.get("TF_CONFIG"))


def is_chief() -> bool:
    """The one process that validates and writes."""
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
        if not config.get("cluster"):
            return True
        role, index = config["task"]["type"], int(config["task"]["index"])
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"{NOT_A_CLUSTER}: {error!r}") from None
    if role not in ("chief", "worker"):
        raise InputError(f"TF_CONFIG: ansptr has no use for the task {role!r}, as its chief validates")
    return bool(role == "chief" or (index == 0 and "chief" not in config["cluster"]))
