"""Fixed-width vectors for kernels. LLVM maps each onto whatever registers the CPU has, with the same result.

The usual operators work lane by lane and wrap like the element type; a number on either side goes to every lane.
Memory is an array or a pointer, indexed flat, in its own elements, and unchecked. Lane counts are constants.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

Vector = Any  # for annotations
_I32 = ir.IntType(32)


class VectorType(types.Type):
    def __init__(self, element: Any, lanes: int) -> None:
        self.element, self.lanes = element, lanes
        self.is_float = isinstance(element, types.Float)
        self.sign = "s" if getattr(element, "signed", False) else "u"
        bits = getattr(element, "bitwidth", 1)
        lane = {32: ir.FloatType(), 64: ir.DoubleType()}[bits] if self.is_float else ir.IntType(bits)
        self.ir, self.suffix = ir.VectorType(lane, lanes), f"v{lanes}{'f' if self.is_float else 'i'}{bits}"
        super().__init__(f"{element}x{lanes}")


register_model(VectorType)(
    type(
        "Model",
        (models.PrimitiveModel,),
        {"__init__": lambda self, manager, kind: models.PrimitiveModel.__init__(self, manager, kind, kind.ir)},
    )
)


def _primitive(typing: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=True)(typing)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _shuffle(builder: Any, a: Any, b: Any, picks: Iterable[int]) -> Any:
    order = list(picks)
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_I32, len(order)), order))


def _spread(context: Any, builder: Any, value: Any, kind: Any, to: VectorType) -> Any:
    if kind == to:
        return value
    first = builder.insert_element(to.ir(ir.Undefined), context.cast(builder, value, kind, to.element), _I32(0))
    return _shuffle(builder, first, first, [0] * to.lanes)


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    """The address of memory[index], which are the first two of the arguments."""
    start = values[0]
    if isinstance(kinds[0], types.Array):
        start = context.make_array(kinds[0])(context, builder, start).data
    return builder.gep(start, [context.cast(builder, values[1], kinds[1], types.intp)])


@_primitive
def at(_: Any, memory: Any, index: Any) -> Any:
    """A pointer to memory[index]."""
    return types.CPointer(memory.dtype)(memory, index), lambda c, b, s, v: _address(c, b, s.args, v)


@_primitive
def bytes_at(_: Any, address: Any) -> Any:
    """A pointer to the bytes at an address that Python gave as a number."""
    return types.CPointer(types.uint8)(address), lambda c, b, s, v: b.inttoptr(v[0], c.get_value_type(s.return_type))


@_primitive
def prefetch(_: Any, memory: Any, index: Any) -> Any:
    """Start fetching a cache line. Any address is safe."""

    def emit(c: Any, b: Any, s: Any, v: Any) -> None:
        line = b.bitcast(_address(c, b, s.args, v), cgutils.voidptr_t)
        _call(b, "llvm.prefetch.p0", ir.VoidType(), line, _I32(0), _I32(3), _I32(1))

    return types.void(memory, index), emit


@_primitive
def load(_: Any, memory: Any, index: Any, lanes: Any) -> Any:
    to = VectorType(memory.dtype, lanes.literal_value)
    return to(memory, index, lanes), lambda c, b, s, v: b.load(
        b.bitcast(_address(c, b, s.args, v), to.ir.as_pointer()), align=1
    )


@_primitive
def store(_: Any, memory: Any, index: Any, vector: Any) -> Any:
    def emit(c: Any, b: Any, s: Any, v: Any) -> None:
        b.store(v[2], b.bitcast(_address(c, b, s.args, v), vector.ir.as_pointer()), align=1)

    return (types.void(memory, index, vector), emit) if memory.dtype == vector.element else None


@_primitive
def gather(_: Any, memory: Any, indices: Any, element: Any, lanes: Any) -> Any:
    """Read one `element` from each of the places in memory that the pointer `indices` lists."""
    to = VectorType(element.instance_type, lanes.literal_value)

    def emit(c: Any, b: Any, s: Any, v: Any) -> Any:
        result = to.ir(ir.Undefined)
        for lane in map(_I32, range(to.lanes)):
            place = _address(c, b, (memory, indices.dtype), (v[0], b.load(b.gep(v[1], [lane]))))
            result = b.insert_element(result, b.load(b.bitcast(place, to.ir.element.as_pointer()), align=1), lane)
        return result

    return to(memory, indices, element, lanes), emit


@_primitive
def splat(_: Any, value: Any, element: Any, lanes: Any) -> Any:
    to = VectorType(element.instance_type, lanes.literal_value)
    return to(value, element, lanes), lambda c, b, s, v: _spread(c, b, v[0], value, to)


@_primitive
def convert(_: Any, vector: Any, element: Any) -> Any:
    """The same values in another type. Floats are cut towards 0 and must fit; integers wrap."""
    to = VectorType(element.instance_type, vector.lanes)
    if to.is_float != vector.is_float:
        how = f"{vector.sign}itofp" if to.is_float else f"fpto{to.sign}i"
    elif to.element.bitwidth < getattr(vector.element, "bitwidth", 1):
        how = "fptrunc" if to.is_float else "trunc"
    else:
        how = "fpext" if to.is_float else {"s": "sext", "u": "zext"}[vector.sign]
    return to(vector, element), lambda c, b, s, v: getattr(b, how)(v[0], to.ir)


@_primitive
def view(_: Any, vector: Any, element: Any) -> Any:
    """The same bits as lanes of another type."""
    to = VectorType(element.instance_type, vector.lanes * vector.element.bitwidth // element.instance_type.bitwidth)
    return to(vector, element), lambda c, b, s, v: b.bitcast(v[0], to.ir)


def _rearrangement(picks: Callable[[int], Iterable[int]]) -> Any:
    """Make a function of two vectors of n lanes that picks from the 2n."""

    def rearrange(_: Any, a: Any, b: Any) -> Any:
        order = list(picks(a.lanes))
        return VectorType(a.element, len(order))(a, a), lambda c, builder, s, v: _shuffle(builder, v[0], v[1], order)

    return _primitive(rearrange)


join = _rearrangement(lambda n: range(2 * n))
interleave = _rearrangement(lambda n: (lane // 2 + lane % 2 * n for lane in range(2 * n)))
evens = _rearrangement(lambda n: range(0, 2 * n, 2))
odds = _rearrangement(lambda n: range(1, 2 * n, 2))


@_primitive
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, in their own type, by adding halves."""

    def emit(c: Any, b: Any, s: Any, v: Any) -> Any:
        rest, n = v[0], vector.lanes
        while n := n // 2:
            halves = _shuffle(b, rest, rest, range(n)), _shuffle(b, rest, rest, range(n, 2 * n))
            rest = (b.fadd if vector.is_float else b.add)(*halves)
        return b.extract_element(rest, _I32(0))

    return vector.element(vector), emit


@_primitive
def highest(_: Any, vector: Any) -> Any:
    """The largest lane of a vector of integers."""
    name = f"llvm.vector.reduce.{vector.sign}max.{vector.suffix}"
    return vector.element(vector), lambda c, b, s, v: _call(b, name, vector.ir.element, v[0])


@_primitive
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    to = yes if isinstance(yes, VectorType) else no
    return to(mask, yes, no), lambda c, b, s, v: b.select(
        v[0], _spread(c, b, v[1], yes, to), _spread(c, b, v[2], no, to)
    )


@_primitive
def absolute(_: Any, vector: Any) -> Any:
    name, more = ("fabs", []) if vector.is_float else ("abs", [cgutils.false_bit])
    return vector(vector), lambda c, b, s, v: _call(b, f"llvm.{name}.{vector.suffix}", vector.ir, v[0], *more)


@_primitive
def sqrt(_: Any, value: Any) -> Any:
    """The correctly rounded square root of a float, or of a vector of them."""
    suffix = value.suffix if isinstance(value, VectorType) else f"f{value.bitwidth}"
    return value(value), lambda c, b, s, v: _call(b, f"llvm.sqrt.{suffix}", v[0].type, v[0])


@_primitive
def dot32(_: Any, sums: Any, features: Any, weights: Any) -> Any:
    """Add 32 products of a uint8 in 0-127 and an int8 in ±127 to 8 int32 sums. Only their total is defined."""

    def emit(c: Any, b: Any, s: Any, v: Any) -> Any:
        result = _call(b, "dot32", sums.ir, *v)
        if (
            result.callee.is_declaration
        ):  # numba insists on a body for this machine; the build links the real one over it
            result.callee.linkage = "weak"
            ir.IRBuilder(result.callee.append_basic_block()).unreachable()
        return result

    return sums(sums, features, weights), emit


def _lanewise(emit: Callable[[Any, VectorType, Any, Any], Any], gives_mask: bool = False) -> Any:
    def apply(_: Any, a: Any, b: Any) -> Any:
        kind = a if isinstance(a, VectorType) else b
        result = VectorType(types.boolean, kind.lanes) if gives_mask else kind
        return result(a, b), lambda c, builder, s, v: emit(
            builder, kind, _spread(c, builder, v[0], a, kind), _spread(c, builder, v[1], b, kind)
        )

    return intrinsic(apply)


def _compare(builder: Any, kind: VectorType, sign: str, a: Any, b: Any) -> Any:
    how = "fcmp_ordered" if kind.is_float else {"s": "icmp_signed", "u": "icmp_unsigned"}[kind.sign]
    return getattr(builder, how)(sign, a, b)


def _rounded_mean(builder: Any, kind: VectorType, a: Any, b: Any) -> Any:
    wide = ir.VectorType(ir.IntType(2 * kind.element.bitwidth), kind.lanes)
    a, b, one = builder.zext(a, wide), builder.zext(b, wide), wide([1] * kind.lanes)
    return builder.trunc(builder.lshr(builder.add(builder.add(a, b), one), one), kind.ir)


minimum = _lanewise(lambda builder, kind, a, b: builder.select(_compare(builder, kind, "<", a, b), a, b))
maximum = _lanewise(lambda builder, kind, a, b: builder.select(_compare(builder, kind, ">", a, b), a, b))
average = _lanewise(_rounded_mean)  # of unsigned integers, rounded up


def _define(function: Any, *operators: Any) -> None:
    def choose(a, b):  # type: ignore[no-untyped-def]  # numba wants the same signature as the lambda's
        return (lambda a, b: function(a, b)) if isinstance(a, VectorType) or isinstance(b, VectorType) else None

    for symbol in operators:
        overload(symbol, jit_options={"forceinline": True, "_nrt": False})(choose)


def _arithmetic(name: str, signed: str, unsigned: str, floats: str) -> None:
    def emit(builder: Any, kind: VectorType, a: Any, b: Any) -> Any:
        return getattr(builder, floats if kind.is_float else signed if kind.sign == "s" else unsigned)(a, b)

    _define(_lanewise(emit), getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__"))


def _comparison(symbol: Any, sign: str) -> None:
    _define(_lanewise(lambda builder, kind, a, b: _compare(builder, kind, sign, a, b), gives_mask=True), symbol)


_arithmetic("add", "add", "add", "fadd")
_arithmetic("sub", "sub", "sub", "fsub")
_arithmetic("mul", "mul", "mul", "fmul")
_arithmetic("truediv", "", "", "fdiv")
_arithmetic("lshift", "shl", "shl", "")
_arithmetic("rshift", "ashr", "lshr", "")
_arithmetic("and", "and_", "and_", "")
_arithmetic("or", "or_", "or_", "")
_comparison(operator.lt, "<")
_comparison(operator.gt, ">")
_comparison(operator.eq, "==")
