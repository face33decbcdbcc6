"""Record the stored schema, or make the fixtures of a new format version."""

import argparse
import sys

import blender
from environment import PROJECT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("schema", "format"))
    job = parser.parse_args().job
    with blender.with_muster() as app:
        return app.script(PROJECT / "tools" / "inside" / "fixtures.py", job)


if __name__ == "__main__":
    sys.exit(main())
