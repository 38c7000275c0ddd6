"""A mirror of the user's package index on loopback, as a company's: HTML, and no upload times.

`python tests/mirror.py PORT` serves one until it is stopped.
"""

import contextlib
import html
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pypi_simple
from tfmatrix.envs.http import http_session
from tfmatrix.envs.index_settings import read_settings


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        kind, name = self.path.strip("/").split("/")[-2:]
        self.server.requests.append(name)
        with contextlib.suppress(OSError), http_session(self.server.settings) as session:
            (self.page if kind == "simple" else self.file)(session, name)

    def do_HEAD(self):
        self.send_error(405)

    def page(self, session, name):
        try:
            page = pypi_simple.PyPISimple(self.server.settings.url, session=session)
            packages = page.get_project_page(name).packages
        except pypi_simple.NoSuchProjectError:
            return self.send_error(404)
        links = []
        for one in packages:
            self.server.files[one.filename] = one.url
            about = f' data-requires-python="{html.escape(one.requires_python or "")}"'
            about = (about if one.requires_python else "") + " data-yanked" * one.is_yanked
            address = f"/files/{one.filename}#sha256={one.digests['sha256']}"
            links.append(f'<a href="{address}"{about}>{one.filename}</a>')
        self.begin("text/html")
        return self.wfile.write("\n".join(links).encode())

    def file(self, session, name):
        with session.get(self.server.files[name], stream=True, timeout=120) as reply:
            reply.raise_for_status()
            self.begin("application/octet-stream")
            for piece in reply.iter_content(1 << 20):
                self.wfile.write(piece)

    def begin(self, kind):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def mirror(port=0):
    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        server.settings, server.requests, server.files = read_settings(), [], {}
        server.url = f"http://127.0.0.1:{server.server_port}/simple/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


if __name__ == "__main__":
    with mirror(int(sys.argv[1])):
        threading.Event().wait()
