"""Instructions that move lanes to and from arrays. None of them checks bounds."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from bestline.sums.accumulators import WIDTH
from bestline.sums.kernels.compiling import FLOAT, INTEGER
from bestline.sums.kernels.lanes import LANES, packed, untyped_intrinsic


def _addresses(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """From a contiguous array, a start and a step, return the address of each lane."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    steps = (builder.mul(values[2], cgutils.intp_t(lane)) for lane in range(WIDTH))
    return [builder.gep(data, [builder.add(values[1], step)]) for step in steps]


def _is_one(step: Any) -> bool:
    """The step's literal type must be in the signature: Numba keeps one body for each signature."""
    return getattr(step, "literal_value", None) == 1


@untyped_intrinsic
def load(_context: Any, array: Any, start: Any, step: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        addresses = _addresses(context, builder, signature, values)
        if _is_one(step):
            whole = context.get_value_type(LANES).as_pointer()
            return builder.load(builder.bitcast(addresses[0], whole), align=1)
        return packed(builder, [builder.load(address) for address in addresses])

    return LANES(array, INTEGER, step), generate


@untyped_intrinsic
def store(_context: Any, array: Any, start: Any, step: Any, lanes: Any) -> Any:
    """The array may hold doubles or integers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        addresses = _addresses(context, builder, signature, values)
        kind = ir.VectorType(context.get_data_type(array.dtype), WIDTH)
        vector = values[3] if array.dtype == FLOAT else builder.fptosi(values[3], kind)
        if _is_one(step):
            builder.store(vector, builder.bitcast(addresses[0], kind.as_pointer()), align=1)
        else:
            for lane, address in enumerate(addresses):
                builder.store(builder.extract_element(vector, cgutils.int32_t(lane)), address)

    return types.none(array, INTEGER, step, LANES), generate


@untyped_intrinsic
def across(_context: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Read a row of a matrix in any layout, from this column on. The last column repeats."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        array = context.make_array(matrix)(context, builder, values[0])
        last = builder.sub(builder.extract_value(array.shape, 1), cgutils.intp_t(1))
        items = []
        for lane in range(WIDTH):
            wanted = builder.add(values[2], cgutils.intp_t(lane))
            place = [
                values[1],
                builder.select(builder.icmp_signed("<", wanted, last), wanted, last),
            ]
            items.append(
                builder.load(cgutils.get_item_pointer(context, builder, matrix, array, place))
            )
        return packed(builder, items)

    return LANES(matrix, INTEGER, INTEGER), generate


@untyped_intrinsic
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start bringing an array's item, counted from its first in memory, into the cache."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        reading, nearest_cache, not_code = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, reading, nearest_cache, not_code])

    return types.none(array, INTEGER), generate


@untyped_intrinsic
def borrowed(_context: Any, arrays: Any) -> Any:
    """Return a kernel's arguments as arrays that nothing owns.

    Otherwise Numba counts references at each call of an inner function, at 30 times its cost.
    """

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        views = []
        for kind, array in zip(arrays, cgutils.unpack_tuple(builder, values[0]), strict=True):
            view = context.make_array(kind)(context, builder, array)
            view.meminfo = cgutils.get_null_value(view.meminfo.type)
            views.append(view._getvalue())
        return context.make_tuple(builder, arrays, views)

    return arrays(arrays), generate
