"""What stops a command, in words that say how to go on."""

import re
import shlex
import sys
from importlib.metadata import requires
from importlib.util import find_spec


class CommandError(Exception):
    """Printed as one message, with no traceback."""


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command unless these modules, which the extra brings, are there."""
    if all(find_spec(module) for module in modules):
        return
    # Naming the packages works however mlbook itself was installed: by path, wheel or git URL.
    marker = re.compile(rf"""(.*?) *; *extra == ['"]{extra}['"]""")
    packages = [found[1] for line in requires("mlbook") or [] if (found := marker.match(line))]
    command = shlex.join([sys.executable, "-m", "pip", "install", *packages])
    raise CommandError(f'this needs the "{extra}" extra. Install it with:\n  {command}')
