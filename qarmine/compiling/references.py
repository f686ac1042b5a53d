"""Named tuples that compiled functions hand to each other by their address.

It buys quicker compiling and quicker calls.

numba would pass every field of every array in them, some 200 numbers for a workspace and a
population. That takes most of the time of compiling, and much of the time of a call.
"""

from typing import Any, TypeVar

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate, infer_getattr

Class = TypeVar("Class", bound=type)


def by_reference(kind: Class) -> Class:
    """Mark a named tuple of which compiled code only reads fields, and never makes one."""

    @extending.typeof_impl.register(kind)
    def type_of(value: Any, context: Any) -> _Reference:
        fields = [extending.typeof_impl(field, context) for field in value]
        return _Reference(types.NamedTuple(fields, kind))

    return kind


class _Reference(types.Type):
    def __init__(self, whole: types.NamedTuple) -> None:
        self.whole = whole
        super().__init__(f"&{whole.name}")

    @property
    def key(self) -> types.NamedTuple:
        return self.whole

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return "Reference", (self.whole,)


@extending.register_model(_Reference)
class _Address(extending.models.PrimitiveModel):
    def __init__(self, models: Any, kind: _Reference) -> None:
        super().__init__(models, kind, models.lookup(kind.whole).get_value_type().as_pointer())


@extending.unbox(_Reference)
def _unbox(kind: _Reference, value: Any, unboxer: Any) -> extending.NativeValue:
    """Put a tuple on the stack for as long as the call from Python lasts, and give its address."""
    whole = unboxer.unbox(kind.whole, value)

    def release() -> None:
        unboxer.context.nrt.decref(unboxer.builder, kind.whole, whole.value)
        if whole.cleanup:
            whole.cleanup()

    address = cgutils.alloca_once_value(unboxer.builder, whole.value)
    return extending.NativeValue(address, whole.is_error, release)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:
        return dict(zip(kind.whole.fields, kind.whole.types, strict=True)).get(name)


@extending.lower_getattr_generic(_Reference)
def _read_field(context: Any, builder: Any, kind: _Reference, address: Any, name: str) -> Any:
    position = kind.whole.fields.index(name)
    field = builder.load(cgutils.gep_inbounds(builder, address, 0, position))
    field.set_metadata("tbaa", _never_changes(builder.module))
    return impl_ret_borrowed(context, builder, kind.whole[position], field)


def _never_changes(module: ir.Module) -> ir.MDValue:
    """Make the tag for a constant field. Without it LLVM rereads the field after every write."""
    no, yes = ir.IntType(64)(0), ir.IntType(64)(1)
    kind = module.add_metadata(["field", module.add_metadata(["qarmine"]), no])
    return module.add_metadata([kind, kind, no, yes])
