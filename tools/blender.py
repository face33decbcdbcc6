"""Run Blender with Muster built and installed in a scratch profile."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from build import build
from environment import CACHE, PROJECT, SetupError, as_root, need_programs, run, say

OLDEST = (4, 3)
SCREEN = (1920, 1400)
# Debian's suites, and what each needs beside Blender.
SUITES = {"trixie": [], "sid": ["python3-cattr", "python3-requests"]}
_DRIVERS = ["libgl1", "libgl1-mesa-dri", "libglx-mesa0", "libegl1", "libegl-mesa0"]
# Godot opens these only once it runs.
_X_LIBRARIES = ["libxcursor1", "libxinerama1", "libxi6", "libxrandr2", "libxkbcommon0", "libxext6"]


class NotInstallable(SetupError):
    """Debian's own packages of a suite do not install."""


def _version(program: str) -> tuple[int, ...]:
    try:
        output = subprocess.run(
            [program, "--version"], capture_output=True, text=True, check=False
        ).stdout
    except OSError:
        return ()
    found = re.search(r"Blender (\d+)\.(\d+)", output)
    return tuple(map(int, found.groups())) if found else ()


def installed() -> str | None:
    """$BLENDER, or else the first Blender on this machine that is new enough."""
    if chosen := os.environ.get("BLENDER"):
        if _version(chosen) < OLDEST:
            raise SetupError(f"$BLENDER is {chosen}, which is not Blender 4.3 or later")
        return chosen
    windows = Path(os.environ.get("PROGRAMFILES", "C:/Program Files")) / "Blender Foundation"
    candidates = [
        shutil.which("blender"),
        *sorted(Path("/Applications").glob("Blender*.app/Contents/MacOS/Blender")),
        *sorted(windows.glob("*/blender.exe"), reverse=True),
    ]
    return next((str(c) for c in candidates if c and _version(str(c)) >= OLDEST), None)


def debian_root(suite: str, program: str = "blender") -> Path:
    """A private Debian tree with a program in it. The host's own packages stay as they are."""
    if not shutil.which("apt-get"):
        raise SetupError("No Blender 4.3 or later was found. Install it, or set $BLENDER")
    root = CACHE / f"debian-{suite}{'' if program == 'blender' else '-' + program}"
    need_programs(bwrap="bubblewrap")
    CACHE.mkdir(parents=True, exist_ok=True)
    with root.with_suffix(".lock").open("w") as lock:
        import fcntl  # Windows has none.

        # A second command waits, or it would delete the half-made tree of the first.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not root.exists():
            _install_debian(suite, root, program)
    return root


def _install_debian(suite: str, root: Path, program: str) -> None:
    need_programs(mmdebstrap="mmdebstrap")
    say(f"Installing {program} from Debian {suite} in {root} (up to 1.3 GB)")
    partial = root.with_name(f"{root.name}.partial")
    run(as_root(["rm", "-rf", "--one-file-system", str(partial)]))
    query = ["apt-config", "dump", "Acquire::Check-Valid-Until"]
    setting = subprocess.check_output(query, text=True).strip()
    options = [f"--aptopt={setting}"] if setting else []
    own = ["python3-numpy", *SUITES[suite]] if program == "blender" else _X_LIBRARIES
    include = f"--include={','.join([program, *own, *_DRIVERS])}"
    command = ["mmdebstrap", *options, "--variant=apt", include, suite, str(partial)]
    try:
        run(as_root(command), quiet=True)
    except SetupError as error:
        raise NotInstallable(*error.args) from None
    partial.rename(root)


def sandboxed(root: Path, folders: Sequence[Path], program: str = "blender") -> list[str]:
    command = [
        "bwrap",
        "--die-with-parent",
        "--dev",
        "/dev",
        "--proc",
        "/proc",
        "--ro-bind",
        "/sys",
        "/sys",
    ]
    for name in ("usr", "etc", "var", "bin", "lib", "lib64"):
        command += ["--ro-bind-try", str(root / name), f"/{name}"]
    for folder in dict.fromkeys(
        (Path("/tmp"), Path(tempfile.gettempdir()), CACHE, PROJECT, *folders)
    ):
        command += ["--bind-try", str(folder), str(folder)]
    return [*command, "--chdir", str(PROJECT), "--setenv", "PATH", "/usr/bin", program]


class Blender:
    def __init__(self, program: list[str], profile: Path) -> None:
        self._program = program
        self.zip = profile / "muster.zip"
        self._environment = {
            # Another Python's settings would confuse Blender's own.
            **{
                name: value
                for name, value in os.environ.items()
                if not name.startswith(("PYTHON", "BLENDER_USER"))
            },
            "BLENDER_USER_RESOURCES": str(profile),
            "MUSTER_ZIP": str(self.zip),
        }

    def run(
        self,
        *arguments: str | Path,
        display: bool = False,
        quiet: bool = False,
        within: Sequence[str | Path] = (),
    ) -> int:
        """With `display`, Linux gets a virtual screen. `within` is a command to start it with."""
        command = [*map(str, within), *self._program, *map(str, arguments)]
        environment = dict(self._environment)
        if display and sys.platform == "linux":
            need_programs(xvfb_run="xvfb", xauth="xauth")
            command = [
                "xvfb-run",
                "--auto-servernum",
                f"--server-args=-screen 0 {SCREEN[0]}x{SCREEN[1]}x24",
                *command,
            ]
            environment.pop("WAYLAND_DISPLAY", None)
        output = subprocess.PIPE if quiet else None
        done = subprocess.run(
            command, env=environment, stdout=output, stderr=subprocess.STDOUT, check=False
        )
        if quiet and done.returncode:
            print(done.stdout.decode(errors="replace")[-4000:])
        return done.returncode

    def script(self, path: Path, *arguments: str | Path, display: bool = False) -> int:
        """Run a script in the background. An uncaught exception gives exit code 1."""
        options = ("--background", "--python-exit-code", "1", "--python", path, "--")
        return self.run(*options, *arguments, display=display)

    def install_muster(self) -> None:
        build(self.zip)
        for step in (
            ("validate", self.zip),
            ("install-file", "--repo", "user_default", "--enable", self.zip),
        ):
            if self.run("--command", "extension", *step, quiet=True):
                raise SetupError(f"blender --command extension {step[0]} failed")


def set_up(suite: str | None) -> None:
    """Install all that `with_muster` and a virtual screen need."""
    if suite or not installed():
        debian_root(suite or "trixie")
    if sys.platform == "linux":
        need_programs(xvfb_run="xvfb", xauth="xauth")
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder, "muster.zip"))


@contextmanager
def with_muster(suite: str | None = None, folders: Sequence[Path] = ()) -> Iterator[Blender]:
    """`suite` asks for Debian's Blender of that suite. `folders` are those that it must see."""
    program = None if suite else installed()
    command = [program] if program else sandboxed(debian_root(suite or "trixie"), folders)
    with tempfile.TemporaryDirectory(prefix="muster-profile-") as profile:
        say(f"Building Muster, and installing it in the scratch profile {profile}")
        blender = Blender(command, Path(profile))
        blender.install_muster()
        yield blender
