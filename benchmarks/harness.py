"""Runs the suite named by the last argument, with the checkout importable as `muster`."""

import importlib.util
import runpy
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE))
sys.dont_write_bytecode = True
spec = importlib.util.spec_from_file_location("muster", HERE.parent / "__init__.py")
sys.modules["muster"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["muster"])
runpy.run_path(sys.argv[-1], run_name="__main__")
