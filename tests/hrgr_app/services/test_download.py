"""Against a server that each test starts on loopback."""

import random
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from zlib import crc32

import pytest

from hrgr_app.cli.main import main
from hrgr_app.services.download import download, download_iu
from hrgr_core.errors import HrgrError
from tests.support.deliveries import write_tar
from tests.support.open_i import PICTURE, report_xml

CONTENT, CHANGED = (random.Random(seed).randbytes(9000) for seed in (1, 2))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.ranges.append(wanted := self.headers["Range"])
        if site.errors or self.path not in site.files:
            self.send_error(site.errors.pop(0) if site.errors else 404)
            return
        content = site.files[self.path]
        tag = f'"{crc32(content)}"'
        is_current = self.headers["If-Range"] == tag or "if-range" in site.ignores
        start = int(wanted[6:-1]) if wanted and is_current and "range" not in site.ignores else 0
        if start >= len(content):
            self.send_error(416)
            return
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        if "version" not in site.ignores:
            self.send_header("ETag", tag)
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        self.wfile.write(content[start:][: site.drops.pop(0) if site.drops else None])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files, server.ranges = {"/file": CONTENT}, []
        server.drops, server.errors, server.ignores = [], [], ()
        thread = Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def fetch(site, tmp_path):
    def fetch(pause=lambda seconds: None):
        download(f"{site.url}/file", tmp_path / "file", pause=pause)
        assert [file.name for file in tmp_path.iterdir()] == ["file"]
        return (tmp_path / "file").read_bytes()

    return fetch


def interrupt(fetch, site):
    def press_ctrl_c(seconds):
        raise KeyboardInterrupt

    site.drops = [4000]
    with pytest.raises(KeyboardInterrupt):
        fetch(press_ctrl_c)


def test_a_connection_that_keeps_dropping_is_resumed_each_time(site, fetch):
    site.drops, site.errors = [1000] * 7, [503]
    assert fetch() == CONTENT
    assert site.ranges == [None, None, *(f"bytes={n}000-" for n in range(1, 8))]


def test_a_later_run_goes_on(site, fetch, tmp_path):
    interrupt(fetch, site)
    assert not (tmp_path / "file").exists()
    assert (fetch(), site.ranges[-1]) == (CONTENT, "bytes=4000-")


@pytest.mark.parametrize("ignores", [(), ("range",), ("if-range",), ("version",)])
@pytest.mark.parametrize("content", [CONTENT, CHANGED, CHANGED[:100]], ids=["same", "new", "short"])
def test_the_result_is_the_servers_present_file_whatever_it_honours(site, fetch, ignores, content):
    site.ignores = ignores
    interrupt(fetch, site)
    site.files["/file"] = content
    assert fetch() == content


def test_it_gives_up_when_it_gets_no_further(site, fetch):
    site.ignores, site.drops = ("range",), [1000] * 50
    with pytest.raises(HrgrError, match=r"connection dropped.*again"):
        fetch()
    assert len(site.ranges) == 6


def test_a_missing_file_is_not_asked_for_again(site, fetch):
    site.files.clear()
    with pytest.raises(HrgrError, match="answered 404"):
        fetch()
    assert len(site.ranges) == 1


@pytest.fixture
def mirror(site, tmp_path):
    def offer(name, files):
        site.files[f"/{name}.tgz"] = write_tar(tmp_path / "packed.tgz", files).read_bytes()

    offer("NLMCXR_reports", [("ecgen-radiology/7.xml", report_xml().encode())])
    offer("NLMCXR_png", [(PICTURE, CONTENT)])
    return offer


def test_the_command_states_the_licence_and_leaves_a_collection(site, mirror, tmp_path, capsys):
    for _ in range(2):
        with pytest.raises(SystemExit) as stop:
            main(["download", str(tmp_path / "iu"), "--from", site.url])
        out, err = capsys.readouterr()
        assert (stop.value.code, "CC BY-NC-ND 4.0" in err) == (0, True)
        assert out.startswith("Studies: 1. Images: 1.")
    assert (tmp_path / "iu" / "NLMCXR_png" / PICTURE).read_bytes() == CONTENT
    assert (len(site.ranges), list((tmp_path / "iu").glob("*.tgz*"))) == (2, [])


def test_a_page_in_place_of_the_archive_is_not_kept(site, mirror, tmp_path):
    sound, site.files["/NLMCXR_png.tgz"] = site.files["/NLMCXR_png.tgz"], b"<html>Log in</html>"
    with pytest.raises(HrgrError, match="not a sound archive"):
        download_iu(tmp_path / "iu", site.url)
    site.files["/NLMCXR_png.tgz"], stages = sound, []
    assert len(download_iu(tmp_path / "iu", site.url, stages.append).studies[0].images) == 1
    assert [progress.stage for progress in stages][-2:] == [
        "Downloading NLMCXR_png.tgz, in MB",
        "Unpacking",
    ]


def test_a_downloaded_archive_stays_in_its_folder(site, mirror, tmp_path):
    mirror("NLMCXR_png", [("../../escaped", b"x")])
    with pytest.raises(HrgrError, match="leads outside"):
        download_iu(tmp_path / "iu", site.url)
    assert [*tmp_path.rglob("escaped"), *tmp_path.glob("iu/NLMCXR_png/")] == []


def test_only_web_addresses_are_taken(tmp_path):
    with pytest.raises(HrgrError, match="not a web address"):
        download_iu(tmp_path / "iu", tmp_path.as_uri())
