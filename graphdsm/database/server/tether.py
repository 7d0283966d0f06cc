"""Run as a script: run a command for no longer than standard input stays open, which is while the parent lives.

A line on standard input asks the command to stop. The end of the input kills it.
"""

import os
import subprocess
import sys
import threading


def follow_parent(child: subprocess.Popen[bytes]) -> None:
    if os.read(0, 100):
        child.terminate()
    else:
        child.kill()


if __name__ == "__main__":
    command = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    threading.Thread(target=follow_parent, args=[command], daemon=True).start()
    try:
        sys.exit(command.wait())
    finally:
        command.kill()
