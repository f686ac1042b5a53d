"""Making the machine code of each function as few times as possible.

It buys a shorter wait at the first search, which is nearly all compiling.

numba optimises each function and makes its machine code, then copies it into its caller and does
both again. Here only a *unit*, a kernel or a shared function, gets machine code. Other units call
that code, and whatever else it calls stays as bitcode until it is optimised with it.

This builds on private classes of numba. `tests/compiling/test_compile.py` fails if they change.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_loaded: dict[bytes, "Unit"] = {}  # by their machine code


class UnitCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = Unit(codegen, func.__qualname__)
        self.state.library.enable_object_caching()
        with libraries_of_kind(_Bitcode, codegen), _no_collection():
            return super().compile_extra(func)


class _Library(JITCodeLibrary):
    """Code that refers to the units in `called` by name, and takes a copy of all else it calls."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.called: dict[Unit, None] = {}

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, Unit):
            self.called[library] = None
        else:
            self.called |= getattr(library, "called", {})
            super().add_linking_library(library)

    def _optimize_functions(self, ll_module: Any) -> None:
        """Only tidy each function up, as the unit that it ends up in is optimised as a whole."""
        ll_module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(ll_module, self._codegen._pass_builder())


class Unit(_Library):
    """The machine code of a kernel or a shared function, stored with the units that it calls."""

    _state: tuple[Any, ...] | None = None

    def add_ir_module(self, ir_module: Any) -> None:
        """Add the function being compiled, or its wrapper for Python, and keep the two apart.

        The wrapper writes the fields of a tuple that is passed by reference, and the function is
        told that they never change. In one body, LLVM could move a read before its write.
        """
        for function in ir_module.functions:
            if function.blocks and function.name.startswith("_ZN"):  # not one of numba's helpers
                function.attributes.add("noinline")
                if _is_wrapper(ir_module):  # it is long, and runs once in a call
                    function.attributes.add("optnone")
        super().add_ir_module(ir_module)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal  # so it can lose its unused arguments
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def serialize_using_object_code(self) -> tuple[Any, ...]:
        if self._state is None:
            called = [unit.serialize_using_object_code() for unit in self.called]
            self._state = *super().serialize_using_object_code(), called
        return self._state

    @classmethod
    def _unserialize(cls, codegen: Any, state: Any) -> "Unit":
        name, kind, (code, bitcode), called = state
        if code not in _loaded:
            for other in called:
                cls._unserialize(codegen, other)
            _loaded[code] = super()._unserialize(codegen, (name, kind, (code, bitcode)))
            _loaded[code]._state = state
        return _loaded[code]


class _Bitcode(_Library):
    """A library that can be linked into others, and never run."""

    @property
    def codegen(self) -> Any:
        return _WithoutAddresses(self._codegen)

    def add_ir_module(self, ir_module: Any) -> None:
        if not _is_wrapper(ir_module):
            super().add_ir_module(ir_module)

    def _optimize_final_module(self) -> None:
        """Do nothing: the code is optimised once it is linked into a unit."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _WithoutAddresses:
    """numba's code generator, for functions that have no machine code to look up."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: Any) -> None:
        """Only code that handles Python objects has a use for its environment."""


def _is_wrapper(ir_module: Any) -> bool:
    """Whether it is the code by which Python or C calls a function."""
    return ir_module.name in ("wrapper", "cfunc_wrapper")


@contextmanager
def libraries_of_kind(kind: type, codegen: Any) -> Iterator[None]:
    """Have numba make its libraries of this class, within a block."""
    usual, codegen._library_class = codegen._library_class, kind
    try:
        yield
    finally:
        codegen._library_class = usual


@contextmanager
def _no_collection() -> Iterator[None]:
    """Stop collecting garbage in a block: the compiler makes millions of objects and keeps most."""
    collects = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collects:
            if not gc.get_freeze_count():  # move them to the oldest generation without a look
                gc.freeze()
                gc.unfreeze()
            gc.enable()
