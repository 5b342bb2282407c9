"""The tracking methods by name. Each is imported only when it is used."""

from importlib import import_module

from edge.errors import InputError
from edge.follow.follower import Follower
from edge.follow.recovery import Recovery

# A follower, and what drives it when it is alone.
METHODS = {
    "dlcs": ("dlcs.Dlcs", "doubt.DoubtingRecovery"),
    "dlcs-assisted": ("dlcs.Dlcs", "assisted.AssistedRecovery"),
    "dlcs-paper": ("paper.PaperDlcs", "recovery.Recovery"),
    "scale-dlcs-paper": ("paper.ScalePaperDlcs", "recovery.Recovery"),
    "tensor": ("tensor.Tensor", "recovery.Recovery"),
    "tensor-transfer": ("tensor.TransferringTensor", "recovery.Recovery"),
}


def classes_of(method: str) -> tuple[type[Follower], type[Recovery]]:
    if method not in METHODS:
        raise InputError(f"no tracking method is named {method!r}; choose from {', '.join(METHODS)}")
    places = (place.split(".") for place in METHODS[method])
    follower, recovery = (getattr(import_module(f"edge.follow.{module}"), name) for module, name in places)
    recovery.prepare()
    return follower, recovery
