"""Small servers on loopback: a RIS, and a relay that can fail at a chosen byte."""

import select
import socket
from contextlib import suppress
from socketserver import ThreadingTCPServer
from threading import Event, Thread

from hrgr_core.interop.network.nodes import NodeKind, RemoteNode


class _Server(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.port = self.server_address[1]
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def finish_request(self, connection, _address):
        with suppress(OSError):
            self.talk(connection)


def acknowledgement(control_id, code="AA", text=""):
    header = "MSH|^~\\&|RIS||HRGR||20240601120000||ACK^R01^ACK|A1|P|2.5.1"
    return f"\x0b{header}\rMSA|{code}|{control_id}|{text}\r\x1c\r".encode()


def field(message, segment, index):
    return next(line for line in message.split("\r") if line.startswith(segment)).split("|")[index]


class Ris(_Server):
    """A RIS whose `answer` makes the reply from the control id. None keeps the sender waiting."""

    def __init__(self, tls=None):
        self.messages, self.answer, self.heard, self._tls = [], acknowledgement, Event(), tls
        self.encoding = "utf-8"
        super().__init__()

    def node(self, **changes):
        own = {"name": "RIS", "host": "127.0.0.1", "port": self.port, "takes_reports": True}
        return RemoteNode(kind=NodeKind.RIS, **own | changes)

    def talk(self, connection):
        with self._tls.wrap_socket(connection, True) if self._tls else connection as stream:
            frame = b""
            while not frame.endswith(b"\x1c\r"):
                if not (more := stream.recv(2**16)):
                    return
                frame += more
            assert frame.startswith(b"\x0b")
            self.messages.append(message := frame[1:-2].decode(self.encoding))
            self.heard.set()
            if (reply := self.answer(field(message, "MSH", 9))) is None:
                stream.recv(1)
                return
            stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for piece in (reply[:20], reply[20:]):
                stream.sendall(piece)


class Relay(_Server):
    """Passes bytes to `port` and back. After `up` or `down` of them on one connection it calls
    `then`, once, and drops the connection; or if `then` is None, lets it hang."""

    def __init__(self, port, *, up=None, down=None, then=None):
        self._port, self._limits, self._then = port, (up, down), then
        self.tripped = Event()
        super().__init__()

    def talk(self, caller):
        with socket.create_connection(("127.0.0.1", self._port)) as called:
            other, left = (
                {caller: called, called: caller},
                dict(zip((caller, called), self._limits, strict=True)),
            )
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select(list(other), [], [])[0][0]
                if not (chunk := source.recv(2**16)):
                    return
                if left[source] is not None and not self.tripped.is_set():
                    if len(chunk) > left[source]:
                        other[source].sendall(chunk[: left[source]])
                        break
                    left[source] -= len(chunk)
                other[source].sendall(chunk)
            self.tripped.set()
            if self._then:
                self._then()
            else:
                while caller.recv(2**16):
                    pass
