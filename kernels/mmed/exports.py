from kernels.mmed.search import search
from kernels.mmed.solver import ascend

__all__ = ["ascend", "search"]
