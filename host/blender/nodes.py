"""A few words for building node trees."""

from typing import Any

import bpy


def new_tree(name: str) -> Any:
    """A new modifier node group with one geometry input and one geometry output."""
    tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")  # type: ignore[arg-type]
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    tree.is_modifier = True
    tree.nodes.new("NodeGroupOutput")
    return tree


class Writer:
    """Adds nodes to a tree of any kind."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def node(self, node_type: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        """A new node, with `settings` as its properties and `inputs` fed to it."""
        node = self.tree.nodes.new(node_type)
        for name, value in settings.items():
            setattr(node, name, value)
        self.feed(node, inputs or {})
        return node

    def feed(self, node: Any, inputs: dict[Any, Any]) -> None:
        """Set a node's inputs, by identifier or index: link a socket, or assign a plain value."""
        for key, value in inputs.items():
            socket = node.inputs[key] if isinstance(key, int) else _named(node.inputs, key)
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, socket)
            else:
                socket.default_value = value

    def out(self, node_type: str, *inputs: Any, **settings: Any) -> Any:
        """The first output of a new node that takes `inputs` in order."""
        return self.node(node_type, dict(enumerate(inputs)), **settings).outputs[0]

    def math(self, operation: str, *inputs: Any) -> Any:
        return self.out("ShaderNodeMath", *inputs, operation=operation)

    def whole(self, operation: str, *inputs: Any) -> Any:
        return self.out("FunctionNodeIntegerMath", *inputs, operation=operation)

    def lay_out(self, output: Any) -> None:
        """Place the nodes from left to right."""
        feeders: dict[Any, list[Any]] = {}
        for link in self.tree.links:
            feeders.setdefault(link.to_node, []).append(link.from_node)
        depth = dict.fromkeys(self.tree.nodes, 0)
        waiting = [output]
        for node in waiting:
            for feeder in feeders.get(node, ()):
                if depth[feeder] <= depth[node]:
                    depth[feeder] = depth[node] + 1
                    waiting.append(feeder)
        rows: dict[int, int] = {}
        for node, column in depth.items():
            rows[column] = rows.get(column, -1) + 1
            node.location = (-220 * column, -260 * rows[column])


class Builder(Writer):
    """A writer of one Geometry Nodes tree, which it empties first."""

    def __init__(self, tree: Any) -> None:
        super().__init__(tree)
        tree.nodes.clear()
        self.geometry = self.node("NodeGroupInput").outputs[0]
        self._output = self.node("NodeGroupOutput")

    def attribute(self, name: str, data_type: str) -> Any:
        return self.out("GeometryNodeInputNamedAttribute", name, data_type=data_type)

    def object_info(self, obj: Any) -> Any:
        """The outputs of a new Object Info node that gives `obj` as an instance."""
        return self.node("GeometryNodeObjectInfo", {0: obj, 1: True}).outputs

    def joined(self, parts: list[Any]) -> Any:
        """A socket that joins the geometry of `parts`, with instances in that order."""
        if len(parts) == 1:
            return parts[0]
        join = self.node("GeometryNodeJoinGeometry")
        # A socket with many links reads the newest first.
        for part in reversed(parts):
            self.feed(join, {0: part})
        return join.outputs[0]

    def finish(self, geometry: Any) -> None:
        """Set the result."""
        self.feed(self._output, {0: geometry})
        self.lay_out(self._output)


def _named(sockets: Any, identifier: str) -> Any:
    return next(socket for socket in sockets if socket.identifier == identifier)


def named_by(tree: Any) -> set[Any]:
    """The objects and collections that a tree of ours takes in."""
    sockets = (socket for node in tree.nodes for socket in node.inputs[:1])
    return {s.default_value for s in sockets if s.type in ("OBJECT", "COLLECTION")} - {None}


def tie(mesh: Any, tree: Any) -> None:
    """Have a mesh's modifiers run again when anything that a tree names is removed.

    Blender does not for a node's sake, and then crashes on the instances that are left.
    """
    mesh["muster_named"] = {str(at): block for at, block in enumerate(named_by(tree))}
