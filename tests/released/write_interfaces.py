"""How `interfaces.json.gz` was made: by this script, from a checkout of each release in turn.

python write_interfaces.py OUT.json.gz CHECKOUT...

It maps each module to its public names, and each function to its parameters, with `*` before those
that are given by name and `=` after those with a default. A dataclass's are its fields.
"""

import ast
import gzip
import json
import sys
from pathlib import Path

PACKAGES = ("app/hrgr_app", "db/hrgr_db", "hrgr_core", "resources/hrgr_resources")


def public_names(body, prefix=""):
    for node in body:
        if isinstance(node, ast.FunctionDef):
            if not node.name.startswith("_") or node.name == "__init__":
                yield prefix + node.name, None if is_wrapped(node) else parameters(node.args)
        elif isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            yield prefix + node.name, None
            yield from public_names(node.body, f"{prefix}{node.name}.")
            if any("dataclass" in ast.unparse(each) for each in node.decorator_list):
                yield from fields(node, prefix)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not (prefix and is_field(node)):
            target = node.target if is_field(node) else node.targets[0]
            if isinstance(target, ast.Name) and not target.id.startswith("_"):
                yield prefix + target.id, None


def is_field(node):
    return isinstance(node, ast.AnnAssign)


def is_wrapped(function):
    marks = "".join(map(ast.unparse, function.decorator_list))
    return any(word in marks for word in ("property", "setter", "classmethod", "overload"))


def parameters(arguments):
    placed = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
    first_default = len(placed) - len(arguments.defaults)
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return [
        *(name + "=" * (place >= first_default) for place, name in enumerate(placed)),
        *(f"*{each.arg}{'=' * bool(default)}" for each, default in named),
    ]


def fields(dataclass, prefix):
    by_name = dataclass.bases or "kw_only" in "".join(map(ast.unparse, dataclass.decorator_list))
    own = (n for n in filter(is_field, dataclass.body) if "init=False" not in ast.unparse(n))
    names = ("*" * bool(by_name) + n.target.id + "=" * has_default(n) for n in own)
    yield f"{prefix}{dataclass.name}.__init__", ["self", *names]


def has_default(field):
    value = ast.unparse(field.value) if field.value else None
    return value is not None and (not value.startswith("field(") or "default" in value)


def modules(checkout):
    for package in map(checkout.joinpath, PACKAGES):
        for file in sorted(package.rglob("*.py")):
            parts = file.relative_to(package.parent).with_suffix("").parts
            if not {"__main__", "versions", "env"} & set(parts):
                tree = ast.parse(file.read_text(encoding="utf-8"))
                yield ".".join(parts).removesuffix(".__init__"), dict(public_names(tree.body))


if __name__ == "__main__":
    released = {}
    for folder in sys.argv[2:]:
        for module, names in modules(Path(folder)):
            released[module] = released.get(module, {}) | names
    Path(sys.argv[1]).write_bytes(gzip.compress(json.dumps(released).encode(), mtime=0))
