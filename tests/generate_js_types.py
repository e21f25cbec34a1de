"""Generate the frontend's JSDoc types from the msgspec structs of Python's messages.

Run `python -m tests.generate_js_types` after changing a struct.
"""

import json
import textwrap
from pathlib import Path

from msgspec import inspect

from knnviz.board import edit_types, frames
from knnviz.classroom import messages
from knnviz.drawing import marks
from knnviz.export.standalone import messages as standalone

OUTPUT_PATH = Path(__file__).parents[1] / "knnviz/frontend/shared/types.js"

SERVER_MESSAGES = [
    frames.Frame,
    frames.Preview,
    marks.Picture,
    messages.View,
    messages.Receipt,
    messages.Counts,
    standalone.Figure,
    standalone.FigureFrame,
    standalone.AnswerTable,
]
# Tagged unions, by their names in JavaScript.
UNIONS = {"Mark": inspect.type_info(marks.Mark), "Edit": inspect.type_info(edit_types.Edit)}
# The types of the `msgspec.Raw` fields, which hold JSON that is already encoded.
RAW_FIELD_TYPES = {"picture": "Picture | null", "changes": "Change[] | null"}
# sync_client.js adds these to an `Edit`, which makes it a `LoggedEdit`.
LOG_FIELDS = ("number", "scene")
PRIMITIVE_TYPES = {
    inspect.AnyType: "unknown",
    inspect.BoolType: "boolean",
    inspect.FloatType: "number",
    inspect.IntType: "number",
    inspect.NoneType: "null",
    inspect.StrType: "string",
}
TEMPLATE = """\
// The types of Python's messages, whose structs document the fields.
// Do not edit: `python -m tests.generate_js_types` generates this file.

/**
 * @typedef {[path: (string | number)[], value: unknown]} Change
 * @typedef {Edit & {number: number, scene: string}} LoggedEdit
%s
 */

export {};
"""


def format_type(info, use_alias=True):
    """Return the TypeScript expression for `info`, a `msgspec.inspect.Type`."""
    match info:
        case inspect.UnionType(types):
            aliases = [name for name, union in UNIONS.items() if use_alias and union == info]
            return " | ".join(aliases or map(format_type, types))
        case inspect.ListType() | inspect.VarTupleType():
            item = format_type(info.item_type)
            return f"({item})[]" if " | " in item else f"{item}[]"
        case inspect.TupleType(item_types):
            return f"[{', '.join(map(format_type, item_types))}]"
        case inspect.DictType(key_type, value_type):
            return f"Record<{format_type(key_type)}, {format_type(value_type)}>"
        case inspect.LiteralType(values):
            return " | ".join(sorted(map(json.dumps, values)))
        case inspect.EnumType(cls):
            return " | ".join(json.dumps(member.value) for member in cls)
        case inspect.StructType(cls):
            return cls.__name__
    return PRIMITIVE_TYPES[type(info)]


def format_struct(info, is_edit):
    """Return the object type of a struct. A field is optional if its sender may omit it."""
    omits_defaults = is_edit or info.cls.__struct_config__.omit_defaults
    fields = [f"{info.tag_field}: {json.dumps(info.tag)}"] if info.tag else []
    for field in info.fields:
        name, is_raw = field.encode_name, isinstance(field.type, inspect.RawType)
        is_optional = (omits_defaults and not field.required) or (is_edit and name in LOG_FIELDS)
        expression = RAW_FIELD_TYPES[name] if is_raw else format_type(field.type)
        fields.append(f"{name}{'?' if is_optional else ''}: {expression}")
    return f"{{{', '.join(fields)}}}"


def find_structs(info):
    """Yield each struct type in `info`, at any depth."""
    if isinstance(info, inspect.StructType):
        yield info
    children = [field.type for field in getattr(info, "fields", ())]
    children += [*getattr(info, "types", ()), *getattr(info, "item_types", ())]
    children += [getattr(info, name) for name in ("item_type", "value_type") if hasattr(info, name)]
    for child in children:
        yield from find_structs(child)


def format_typedef(name, expression):
    """Return the JSDoc lines that define `name`, wrapped only between fields or union members."""
    text = f"@typedef {{{expression}}} {name}".replace(" ", "\0")
    text = text.replace(",\0", ", ").replace("\0|\0", " |\0")
    lines = textwrap.fill(text, 120, initial_indent=" * ", subsequent_indent=" *   ")
    return lines.replace("\0", " ")


def generate_source():
    """Return the text of types.js. Raise ValueError if two different types have the same name."""
    typedefs = {}
    for root in [*inspect.multi_type_info(SERVER_MESSAGES), UNIONS["Edit"]]:
        for info in find_structs(root):
            name, expression = info.cls.__name__, format_struct(info, root is UNIONS["Edit"])
            if typedefs.setdefault(name, expression) != expression:
                raise ValueError(f"Two different structs are named {name}.")
    for name, union in UNIONS.items():
        typedefs.setdefault(name, format_type(union, use_alias=False))
    return TEMPLATE % "\n".join(format_typedef(*item) for item in sorted(typedefs.items()))


if __name__ == "__main__":
    OUTPUT_PATH.write_text(generate_source(), encoding="utf-8")
