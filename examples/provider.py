"""A provider in Python's standard library, by docs/providers.md. Usage: provider.py ~/.local/share/dipecs/aci/echo.json"""
import hmac, json, os, secrets, socketserver, sys
from pathlib import Path

MAX_BYTES = 1024 * 1024
TOKEN = secrets.token_urlsafe(32)
SAY = {
    "id": "main.echo.say", "name": "Echo", "description": "Repeats a text.", "risk": "Low", "permissions": [],
    "params_schema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"], "additionalProperties": False},
}


def error(status, code, message, detail=None):
    return {"code": status, "error": {"code": code, "message": message, "detail": detail}}


def call(request):
    if not all(isinstance(request.get(key), str) for key in ("action", "token", "caller")):
        return error(400, "bad_request", "A request has the strings action, token and caller.")
    if not hmac.compare_digest(request["token"].encode(errors="replace"), TOKEN.encode()):
        return error(401, "unauthorized", "The token is wrong.")
    if request["caller"] != "dipecs":
        return error(403, "forbidden", "The token is another caller's.")
    if request["action"] == "aci.list":
        return {"code": 200, "data": [SAY]}
    if request["action"] != SAY["id"]:
        return error(404, "unknown_action", "There is no such capability.", {"actions": [SAY["id"]]})
    params = request.get("params")
    if not isinstance(params, dict) or list(params) != ["text"] or not isinstance(params["text"], str):
        return error(400, "bad_params", "Invalid parameters.", {"issues": [{"path": "text", "message": "Expected this string alone"}]})
    return {"code": 200, "data": params}


class Connection(socketserver.StreamRequestHandler):
    def handle(self):
        while (line := self.rfile.readline(MAX_BYTES + 1)).endswith(b"\n"):
            try:
                request = {**json.loads(line)}
            except (ValueError, TypeError, RecursionError):
                request = {}
            answer = json.dumps({"id": request.get("id"), **call(request)}, ensure_ascii=False)
            self.wfile.write(answer.encode(errors="backslashreplace") + b"\n")


def write(path, text):
    partial = path.with_suffix(".partial")
    partial.write_text(text)
    partial.replace(path)


if len(sys.argv) != 2:
    sys.exit(__doc__)
os.umask(0o077)
manifest = Path(sys.argv[1]).resolve()
socket, token_file = manifest.with_suffix(".sock"), manifest.with_suffix(".token")
manifest.parent.mkdir(parents=True, exist_ok=True)
socket.unlink(missing_ok=True)
write(token_file, TOKEN)
server = socketserver.ThreadingUnixStreamServer(str(socket), Connection)
server.daemon_threads = True
wake = [sys.executable, os.path.abspath(__file__), str(manifest)]
write(manifest, json.dumps({"name": "echo", "permissions": [], "endpoint": f"unix:{socket.name}", "token_file": token_file.name, "wake": wake}))
server.serve_forever()
