"""Import `fake-bpy-module`, which ships type stubs only, as if they were modules."""

import importlib.abc
import importlib.util
import re
import sys
import sysconfig
from pathlib import Path

_PACKAGES = Path(sysconfig.get_path("purelib"))


class StubImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """A module has the classes and functions that its stub names, and nothing else."""

    def find_spec(self, name, path=None, target=None):
        top, *rest = name.split(".")
        stub = _PACKAGES.joinpath(f"{top}-stubs", *rest, "__init__.pyi")
        if stub.exists():
            return importlib.util.spec_from_loader(name, self, origin=str(stub), is_package=True)
        return None

    def exec_module(self, module):
        # The stubs use newer syntax than Python 3.11 can parse.
        text = Path(module.__spec__.origin).read_text("utf-8")
        for keyword, name in re.findall(r"^(class |def |)(\w+)[(:\[]", text, re.MULTILINE):
            if keyword == "class ":
                setattr(module, name, type(name, (), {}))
            else:
                setattr(
                    module, name, () if name == "version" else lambda first=None, *_, **__: first
                )
        module.__getattr__ = lambda name: self._child(module, name)

    def _child(self, module, name):
        if self.find_spec(f"{module.__name__}.{name}") is None:
            raise AttributeError(name)
        return importlib.import_module(f"{module.__name__}.{name}")


def install():
    sys.meta_path.append(StubImporter())
