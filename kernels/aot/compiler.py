"""From a unit's numba source to unoptimised LLVM IR, and from there to object code for one CPU."""

import importlib
import inspect
import json
import re
from typing import Any, get_args

import llvmlite.binding as llvm
import numba
import numpy as np

from kernels.aot.language import OPTIONS
from kernels.aot.variants import Variant

Exports = dict[str, Any]


def find_exports(unit: str) -> Exports:
    names = vars(importlib.import_module(f"kernels.{unit}.exports"))
    return {name: value.py_func for name, value in names.items() if getattr(value, "exported", False)}


def translate(exports: Exports) -> list[str]:
    """Give modules of IR that together define each export under its own name, and the manifest."""
    modules = []
    for name, function in exports.items():
        *arguments, result = map(_numba_type, _signature(function))
        compiled = numba.cfunc(result(*arguments), **OPTIONS)(function)
        modules.append(re.sub(f'@"?{re.escape(compiled.native_name)}"?', f"@{name}", compiled.inspect_llvm()))
    text = json.dumps(_manifest(exports)).encode() + b"\0"
    escaped = "".join(f"\\{byte:02x}" for byte in text)
    return [*modules, f'@manifest = constant [{len(text)} x i8] c"{escaped}"']


def generate(modules: list[str], exports: Exports, arch: str, variant: Variant) -> tuple[bytes, str]:
    """Optimise for one CPU, and give the object file and its assembly."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    triple = f"{arch}-unknown-linux-gnu"
    machine = llvm.Target.from_triple(triple).create_target_machine(
        cpu=variant.cpu, features=variant.features, opt=3, reloc="pic", codemodel="small"
    )
    head = "define <8 x i32> @dot32(<8 x i32> %sums, <32 x i8> %f, <32 x i8> %w) alwaysinline"
    whole = llvm.parse_assembly("")
    whole.triple, whole.data_layout = triple, str(machine.target_data)
    for text in [*modules, f"{head} {{\n{variant.dot32}\nret <8 x i32> %r\n}}"]:
        part = llvm.parse_assembly(re.sub(r"\b(noinline|optnone)\b", "nounwind", text))
        part.triple, part.data_layout = whole.triple, whole.data_layout
        whole.link_in(part)
    for value in [*whole.functions, *whole.global_variables]:
        if not value.is_declaration and value.name not in {*exports, "manifest"}:
            value.linkage = "internal"

    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = True
    tuning.loop_unrolling = True
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(whole, passes)
    tidy = llvm.create_new_module_pass_manager()  # only now is it plain that a helper left uninlined never raises
    tidy.add_ipsccp_pass()
    tidy.add_simplify_cfg_pass()
    tidy.add_global_dead_code_eliminate_pass()
    tidy.run(whole, passes)
    whole.verify()
    return machine.emit_object(whole.clone()), machine.emit_assembly(whole)


def _signature(function: Any) -> list[Any]:
    """The annotations of the arguments, and last that of the result."""
    signature = inspect.signature(function)
    return [*(parameter.annotation for parameter in signature.parameters.values()), signature.return_annotation]


def _numba_type(annotation: Any) -> Any:
    if annotation is None:
        return numba.void
    if arguments := get_args(annotation):  # an NDArray
        element = arguments[-1]
        return numba.types.CPointer(numba.from_dtype(np.dtype((get_args(element) or [element])[0])))
    return numba.from_dtype(np.dtype(getattr(annotation, "dtype", annotation)))


def _manifest(exports: Exports) -> dict[str, Any]:
    """What `edge.native` needs to call the exports: their signatures, and the layout of their records."""
    functions, records = {}, {}
    for name, function in exports.items():
        kinds = _signature(function)
        functions[name] = ["pointer" if get_args(kind) else getattr(kind, "__name__", "None") for kind in kinds]
        for kind in kinds:
            if not get_args(kind) and hasattr(kind, "dtype"):
                fields = [(key, t.base.name, t.shape, offset) for key, (t, offset) in kind.dtype.fields.items()]
                records[kind.__name__] = {"size": kind.dtype.itemsize, "fields": fields}
    return {"functions": functions, "records": records}
