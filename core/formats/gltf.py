"""Changes to a glTF file that Blender has written."""

import json
import struct

_BINARY = b"glTF"
# The file's header, and then that of its first chunk, which is the JSON.
_HEADERS = struct.Struct("<4sIII4s")


def scaled(data: bytes, factor: float) -> bytes:
    """A .glb or .gltf file, with each scene under one node that scales it."""
    magic, version, _, size, kind = _HEADERS.unpack_from(data)
    is_binary, start = magic == _BINARY, _HEADERS.size
    document = json.loads(data[start : start + size] if is_binary else data)
    nodes = document.setdefault("nodes", [])
    for scene in (each for each in document.get("scenes", ()) if each.get("nodes")):
        nodes.append({"name": "Unit Scale", "scale": [factor] * 3, "children": scene["nodes"]})
        scene["nodes"] = [len(nodes) - 1]
    text = json.dumps(document).encode()
    if not is_binary:
        return text
    text, rest = text + b" " * (-len(text) % 4), data[start + size :]
    return (
        _HEADERS.pack(magic, version, start + len(text) + len(rest), len(text), kind) + text + rest
    )
