"""A tool that shows a sign-in page, and accepts one callback. Its arguments are its quirks."""

import os
import socket
import subprocess
import sys
import time
import tty
import webbrowser
from pathlib import Path

PAGE = "https://example.test/authorize?redirect_uri=http%3A%2F%2Flocalhost%3A8976%2Fcb"
quirks = sys.argv[1:]


def listen():
    if "ipv6" in quirks:
        return socket.create_server(("::1", 8976), family=socket.AF_INET6)
    return socket.create_server(("127.0.0.1", 8976))


def wait_to_be_told():
    while not Path("/out/go").exists():
        time.sleep(0.03)


if "never-listens" in quirks:
    webbrowser.open(PAGE)
    wait_to_be_told()
    sys.exit()
if "listens-late" in quirks:
    subprocess.run([os.environ["BROWSER"], PAGE], capture_output=True, check=True)
    time.sleep(0.5)
    listener = listen()
else:
    listener = listen()
    webbrowser.open(PAGE + "&response_mode=form_post" * ("posts" in quirks))
Path("/out/waiting").touch()

if "leaves-a-daemon" in quirks and os.fork():
    wait_to_be_told()
    sys.exit()
if "goes-raw" in quirks:
    wait_to_be_told()
    tty.setraw(0)
if "asks" in quirks:
    Path("/out/answer").write_text(input() + "\n")
connection, _ = listener.accept()
request = connection.recv(8192)
connection.sendall(b"HTTP/1.1 302 Found\r\nLocation: http://localhost:9000/\r\n\r\n")
Path("/out/draft").write_bytes(request)
Path("/out/draft").rename("/out/request")
