"""Run a command until standard input closes, then end it and delete its folder.

The Python that started us holds the other end of the pipe. The system closes it however that
Python ends, so the server cannot outlive it.
"""

import os
import shutil
import subprocess
import sys
import threading


def main(folder: str, command: list[str]) -> None:
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL, cwd=folder)

    def end_with_parent() -> None:
        os.read(0, 1)
        server.kill()

    threading.Thread(target=end_with_parent, daemon=True).start()
    server.wait()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
