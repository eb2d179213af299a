"""A stand-in for a GPU, on any machine.

Its tensors claim to be on the `meta` device and keep their numbers on the CPU. As with CUDA, it is
an error to mix them with CPU tensors or to hand them to NumPy.
"""

from contextlib import contextmanager

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = torch.device("meta")
_aten = torch.ops.aten
_TAKE_CPU_INDICES = _aten.index, _aten.index_put, _aten.index_put_, _aten._index_put_impl_
_WAIT = _aten._local_scalar_dense, _aten.nonzero, _aten.bincount, _aten.masked_select

waits = []  # the operations at which a program would have waited for a GPU


class Far(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    @torch.inference_mode(False)  # a view takes its base's version counter
    def __new__(cls, inner):
        shape = {"strides": inner.stride(), "storage_offset": inner.storage_offset()}
        made = torch.Tensor._make_wrapper_subclass(
            cls, inner.shape, dtype=inner.dtype, device=DEVICE, **shape
        )
        made.inner = inner
        return made

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        return _apply(func, args, kwargs or {})

    def tolist(self):
        return self.cpu().tolist()


def _apply(func, args, kwargs):
    tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
    checked = [args[0], *args[2:3]] if func.overloadpacket in _TAKE_CPU_INDICES else tensors
    is_far = any(isinstance(each, Far) for each in tensors)
    if is_far and func.overloadpacket is not _aten.copy_:
        near = [each for each in checked if not isinstance(each, Far) and each.dim()]
        assert not near, f"{func} mixes tensors of two devices"
    is_masked = func.overloadpacket is _aten.index and any(
        isinstance(each, Far) and each.dtype == torch.bool for each in args[1]
    )
    comes_home = str(kwargs.get("device")) == "cpu"
    if is_far and (func.overloadpacket in _WAIT or is_masked or comes_home):
        waits.append(func)
    if kwargs.get("device") is not None:
        is_far, kwargs = kwargs["device"] == DEVICE, kwargs | {"device": torch.device("cpu")}
    given = {id(each.inner if isinstance(each, Far) else each): each for each in tensors}
    args, kwargs = tree_map_only(Far, lambda each: each.inner, (args, kwargs))

    def placed(result):
        old = given.get(id(result)) if func._schema.is_mutable else None
        return (
            old
            if old is not None and old.shape == result.shape
            else Far(result)
            if is_far
            else result
        )

    return tree_map_only(torch.Tensor, placed, func(*args, **kwargs))


class _Operations(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        return _apply(func, args, kwargs or {})


class _Literals(TorchFunctionMode):
    """Torch would drop the numbers of a literal that is meant for `meta`."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if func in (torch.tensor, torch.as_tensor) and str(kwargs.get("device")) == "meta":
            return func(*args, **kwargs | {"device": "cpu"}).to(DEVICE)
        if func is torch.Tensor.new_tensor and isinstance(args[0], Far):
            return args[0].inner.new_tensor(*args[1:], **kwargs).to(DEVICE)
        if func in (torch.Tensor.__getitem__, torch.Tensor.__setitem__) and isinstance(
            args[0], Far
        ):
            parts = args[1] if isinstance(args[1], tuple) else (args[1],)
            is_listed = [isinstance(p, list) or hasattr(p, "__array_interface__") for p in parts]
            index = (
                torch.as_tensor(p) if listed else p
                for p, listed in zip(parts, is_listed, strict=True)
            )
            values = (
                v if torch.is_tensor(v) else torch.tensor(v, dtype=args[0].dtype) for v in args[2:]
            )
            args = args[0], tuple(index), *values
        return func(*args, **kwargs)


@contextmanager
def second_device():
    with _Literals(), _Operations():
        yield
