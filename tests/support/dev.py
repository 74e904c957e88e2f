"""`make dev`: the server on a scratch data folder, with Vite's hot reloading in front of it."""

import re
import subprocess

from tests.support.server import COMMAND

VITE_PORT = 5173

if __name__ == "__main__":
    serve = [COMMAND, "serve", "--no-browser", "--port", "7440", "--data-dir", ".cache/dev-data"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            code = next(found[0] for line in server.stdout if (found := re.search(r"#signin=\S+", line)))
            print(f"Sign in at http://localhost:{VITE_PORT}/{code}", flush=True)
            vite = [
                "npm",
                "run",
                "dev",
                "--",
                "--port",
                str(VITE_PORT),
                "--strictPort",
                "--clearScreen=false",
            ]
            subprocess.run(vite, cwd="web", check=False)
        except KeyboardInterrupt:
            pass
        finally:
            server.terminate()
