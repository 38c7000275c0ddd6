"""What we need from MLIR text: which argument is which input, and what a diagnostic says."""

from __future__ import annotations

import json
import os
import re

from ...job import Broken, Refused
from .messages import Importing, Interface

TEXT_PIPELINE = "tf-lower-to-mlprogram-and-hlo"
_FUNCTION = re.compile(r'^\s*func(?:\.func)? @("(?:[^"\\]|\\.)*"|[\w.$-]+)(\(.*)$', re.MULTILINE)
_STRING = r'"((?:[^"\\]|\\.)*)"'
_MAIN = re.compile(r"func\.func (?:public )?@main(\(.*)")
_TYPE = re.compile(r"tensor<(?:[^<>]|<[^<>]*>)*>")
_INDEX_PATH = re.compile(r'tf_saved_model\.index_path = \[((?:"(?:[^"\\]|\\.)*"|[^\]"])*)\]')


def module_path(*folder: str, number: int = 0, ending: str = "mlir") -> str:
    return os.path.join(*folder, f"model-{number}.{ending}" if number else f"model.{ending}")


def main_types(text: str) -> tuple[list[str], list[str]]:
    """The types of the arguments and the results of the function `main`."""
    header = _MAIN.search(text)
    arguments, _, results = (header.group(1) if header else "").partition(") -> ")
    return _TYPE.findall(arguments), _TYPE.findall(results)


def with_constants(text: str, constants: list[str]) -> str:
    """Give the last arguments of `main` these values, by calling it from a new `main`."""
    takes, gives = main_types(text)
    free = len(takes) - len(constants)
    names, results = [f"%a{i}" for i in range(len(takes))], ", ".join(gives)
    lines = [
        f"func.func @main({', '.join(map(': '.join, zip(names[:free], takes)))}) -> ({results}) {{",
        *(
            f"{name} = stablehlo.constant dense<{value}> : {kind}"
            for name, value, kind in zip(names[free:], constants, takes[free:])
        ),
        f"%r:{len(gives)} = func.call @inner({', '.join(names)})",
        f"  : ({', '.join(takes)}) -> ({results})",
        f"return {', '.join(f'%r#{i}' for i in range(len(gives)))} : {results}",
        "}",
        "func.func private @inner",
    ]
    return _MAIN.sub(lambda header: "\n".join(lines) + header.group(1), text, count=1)


def without_paths(text: str) -> str:
    """Drop the places in Python's files, so that equal models give equal text on any machine."""
    return re.sub(r'loc\("[^"]*":\d+:\d+[^)]*\)', "loc(unknown)", text)


def exported_functions(text: str) -> dict[str, Interface]:
    """By exported name, each function's interface, from the text before it is lowered."""
    found = {}
    for _, header in _FUNCTION.findall(text):
        names = re.search(r"tf_saved_model\.exported_names = \[(.*?)\]", header)
        if not names:
            continue
        arguments, _, results = header.partition(") -> ")
        inputs = []
        for argument in re.split(r"%arg\d+:", arguments)[1:]:
            path = _INDEX_PATH.search(argument)
            if path:  # the others are variables
                named = re.search(r"tf\._user_specified_name = " + _STRING, argument)
                inputs.append(_unescape(named.group(1)) if named else _key(path.group(1)))
        outputs = [_key(path) for path in _INDEX_PATH.findall(results)]
        for name in map(_unescape, re.findall(_STRING, names.group(1))):
            found[name] = Interface(name, inputs, outputs)
    return found


def reflected_functions(text: str) -> dict[str, Interface]:
    """The same from the binary importer, which describes each function in `iree.abi`."""
    found = {}
    for quoted, header in _FUNCTION.findall(text):
        attribute = re.search(r"iree\.abi = " + _STRING, header)
        if not attribute:
            continue
        name, abi = _unescape(quoted.strip('"')), json.loads(_unescape(attribute.group(1)))
        keywords = all(argument[0] == "named" for argument in abi["a"])
        inputs = [argument[1] if keywords else None for argument in abi["a"]]
        if not keywords:
            # The wrapper has no names, but the function that it calls has.
            called = re.search(r"\bcall @(\S+?)\(", text.partition(f"@{quoted}{header}")[2])
            inner = text.partition(f"func private @{called.group(1)}(")[2] if called else ""
            labels = re.findall(r"_user_specified_name = " + _STRING, inner.partition("\n")[0])
            if len(labels) == len(inputs):
                inputs = [_unescape(label) for label in labels]
        found[name] = Interface(name, inputs, None, keywords)
    return found


def entry_point(functions: dict[str, Interface], args: Importing) -> Interface:
    """Importers exit 0 when they export nothing, so look."""
    name = args.exported_names[0]
    if name in functions:
        return functions[name]
    message = f"the importer exported no function '{name}'"
    if name in args.signatures:
        raise Refused(message)
    raise Broken(message + "; check the case's `iree.exported_names`")


def input_keys(interface: Interface, keys: list[str]) -> list[str]:
    """The call's inputs in the order of the function's arguments. Never guessed."""
    names = interface.inputs
    if len(names) == len(keys) == 1:
        return keys
    if len(names) == len(keys) and set(names) == set(keys):
        return list(map(str, names))
    raise Broken(f"cannot pair the signature's inputs {keys} with the imported function's {names}")


def output_keys(interface: Interface, keys: list[str]) -> list[str]:
    """The signature's name for each result. A tuple's items are `output_0`, `output_1`..."""
    names = interface.outputs or [None] * len(keys)
    if len(names) == len(keys) == 1:
        return keys
    named = [f"output_{i}" if name is None else name for i, name in enumerate(names)]
    if set(named) == set(keys):
        return named
    raise Broken(f"cannot pair the signature's outputs {keys} with the imported function's {names}")


def diagnostics(output: str) -> str:
    found = re.findall(r"\berror: (?:loc\(.*?\): )?(.*)", output)
    # Asked for a reproducer, MLIR adds this to whatever went wrong.
    errors = [line[:500] for line in found if not line.startswith("Failures have been detected")]
    lines = [line[:500] for line in output.splitlines() if line.strip()]
    return "; ".join(list(dict.fromkeys(errors))[:3] or lines[-3:]) or "the tool failed in silence"


def elide(text: str) -> str:
    """Drop the constants of over 100 elements, which are the ones that MLIR prints in hex."""
    return re.sub(r'dense<"0x[0-9A-Fa-f]{64,}">', "dense_resource<__elided__>", text)


def _key(path: str) -> str | None:
    strings = re.findall(_STRING, path)
    return _unescape(strings[-1]) if strings else None


def _unescape(text: str) -> str:
    def byte(match: re.Match[bytes]) -> bytes:
        code = match.group(1)
        return bytes.fromhex(code.decode()) if len(code) == 2 else code

    return re.sub(rb"\\([0-9A-Fa-f]{2}|.)", byte, text.encode()).decode("utf-8", "replace")
