"""The client in docs/deploy.md, against the starter's signature behind a stand-in for TensorFlow Serving."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import tensorflow as tf
from conftest import ROOT, python, with_package

from ansptr.store.builtin import STARTER

PAGE = (ROOT / "docs/deploy.md").read_text()


def test_the_documented_client_answers_without_tensorflow(tmp_path):
    model = tf.saved_model.load(STARTER)
    signature = model.signatures["serving_default"]
    specs = signature.structured_input_signature[1]

    class Predict(BaseHTTPRequestHandler):
        def do_POST(self):
            inputs = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["inputs"]
            outputs = signature(
                **{name: tf.constant(value, specs[name].dtype) for name, value in inputs.items()}
            )
            self.send_response(200 if self.path == "/v1/models/ansptr:predict" else 404)
            self.end_headers()
            self.wfile.write(
                json.dumps({"outputs": {k: v.numpy().tolist() for k, v in outputs.items()}}).encode()
            )

    with HTTPServer(("127.0.0.1", 0), Predict) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        [client] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
        client = client.replace("localhost:8501", f"127.0.0.1:{server.server_port}")
        script = f"import sys; sys.modules['tensorflow'] = None\n{client}"
        outcome = python("-c", script, cwd=tmp_path, env=with_package() | {"no_proxy": "127.0.0.1"})
    assert outcome.out == "August 1914\n", outcome.err
    for name in specs:
        assert f"`…_{name.partition('_')[2]}`" in PAGE
