"""Turning a kernel and its helpers into cached machine code. Only this module imports Numba."""

import ast
import contextlib
import functools
import hashlib
import inspect
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic

from patterns.engine.kernel import BLOCK, copy_block, helpers, prefetch
from patterns.engine.progress import notify

# Kernels allocate nothing, so they can do without reference counts on every array they pass on.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_one_at_a_time = threading.Lock()


def compile_kernel(function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
    """The machine code of a kernel for arguments of these types, from the cache if it is there."""
    with _one_at_a_time, event.install_listener("numba:compile", _Announcer()):
        compiled = _kernel_twin(function)
        compiled.compile(tuple(map(numba.typeof, arguments)))
    return compiled


@functools.cache
def _kernel_twin(function: Callable[..., Any]) -> Any:
    twin = _rewritten(function)
    # Numba watches only the kernel's own file; the name makes it notice its helpers' files too.
    twin.__qualname__ += f"_{_build_digest()}"
    compiled = numba.njit(**_OPTIONS)(twin)
    with contextlib.suppress(RuntimeError):  # raised where no folder is writable
        compiled.enable_caching()
    return compiled


@functools.cache
def _helper_twin(function: Callable[..., Any]) -> Any:
    if function in (copy_block, prefetch):
        return _copy_block if function is copy_block else _prefetch
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(_rewritten(function))


@intrinsic  # type: ignore[untyped-decorator]
def _copy_block(_: Any, source: Any, start: Any, target: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(context.get_data_type(source.dtype), BLOCK)
        pointers = []
        for kind, value, index in ((source, *arguments[:2]), (target, *arguments[2:])):
            array = context.make_array(kind)(context, builder, value)
            if context.enable_boundscheck:
                last = builder.add(index, index.type(BLOCK - 1))
                cgutils.do_boundscheck(context, builder, last, array.nitems)
            pointers.append(builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer()))
        builder.store(builder.load(pointers[0], align=1), pointers[1], align=1)

    return numba.void(source, numba.intp, target, numba.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # read, keep close, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, *flags])

    return numba.void(array, numba.intp), generate


def _rewritten(function: Callable[..., Any]) -> Any:
    """A copy of a function that indexes without a sign and calls its helpers' compiled twins."""
    namespace = {**function.__globals__, "_unsigned": numba.uint64}
    for name in function.__code__.co_names:
        if inspect.isfunction(namespace.get(name)) and namespace[name] in helpers:
            namespace[name] = _helper_twin(namespace[name])
    lines, first_line = inspect.getsourcelines(function)
    module: Any = ast.increment_lineno(ast.parse("".join(lines)), first_line - 1)
    module.body[0].decorator_list = []
    module.body[0].body = [_UnsignedIndexes().visit(line) for line in module.body[0].body]
    exec(compile(ast.fix_missing_locations(module), inspect.getfile(function), "exec"), namespace)
    return namespace[function.__name__]


class _UnsignedIndexes(ast.NodeTransformer):
    """Turns `a[i]` into `a[_unsigned(i)]`: testing for negative indexes slows mining by half."""

    def visit_Subscript(self, node: ast.Subscript) -> ast.Subscript:
        self.generic_visit(node)
        if isinstance(node.slice, ast.Tuple):
            node.slice.elts = [self._cast(index) for index in node.slice.elts]
        else:
            node.slice = self._cast(node.slice)
        return node

    def _cast(self, index: ast.expr) -> ast.expr:
        return ast.Call(ast.Name("_unsigned", ast.Load()), [index], [])


@functools.cache
def _build_digest() -> str:
    """A digest of every file that has a part in kernels, and of Numba's bounds checking."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    kernels = b"".join(source for source in sources if b"engine.kernel import" in source)
    return hashlib.sha256(kernels + repr(numba.config.BOUNDSCHECK).encode()).hexdigest()[:12]


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the wait, once. Numba sends this event only when its cache has missed."""

    announced = False

    def on_start(self, _: object) -> None:
        if not _Announcer.announced:
            _Announcer.announced = True
            notify("Compiling for this machine. It takes a few seconds, the first time only.")

    def on_end(self, _: object) -> None:
        pass
