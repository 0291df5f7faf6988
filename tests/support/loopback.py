"""Keeping Orthanc and DCMTK's servers on loopback, for which neither has a setting."""

import os
import socket
import subprocess
import sys
import time

import pytest

from tests.support.programs import program

_BIND = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netinet/in.h>

int bind(int fd, const struct sockaddr *address, socklen_t size) {
    int (*next)(int, const struct sockaddr *, socklen_t) = dlsym(RTLD_NEXT, "bind");
    if (address->sa_family != AF_INET) return next(fd, address, size);
    struct sockaddr_in own = *(const struct sockaddr_in *)address;
    own.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return next(fd, (struct sockaddr *)&own, size);
}
"""


def loopback_environment(folder):
    """Return an environment that binds a program's ports to 127.0.0.1, and turns Nagle off."""
    if sys.platform != "linux":
        pytest.skip("only on Linux can the test keep this server on loopback")
    library = folder / "loopback.so"
    compile_ = [program("cc"), "-shared", "-fPIC", "-x", "c", "-", "-o", library, "-ldl"]
    subprocess.run(compile_, input=_BIND, text=True, check=True)
    return os.environ | {"LD_PRELOAD": str(library), "TCP_NODELAY": "1"}


def await_port(process, port):
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)  # A server that is starting gives no other sign.
    raise RuntimeError(f"{process.args[0]} did not start")
