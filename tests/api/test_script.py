import json
import re
import subprocess
import sys

from benchmarks.support.site import CHECKOUT, PATIENCE


def test_the_script_in_the_docs_goes_from_upload_to_export(site):
    [script] = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs" / "api.md").read_text(), re.DOTALL)
    site.start()
    site.run("create_project", "first")
    token = site.json("add_member", "first", "lead", "--role", "lead")["token"]
    env = site.env | {"AXONOTE_URL": site.url, "AXONOTE_TOKEN": token}
    done = subprocess.run(
        [sys.executable, "-c", script], env=env, cwd=site.folder, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 0, done.stderr
    gold = json.loads((site.folder / "vagus.jsonl").read_text())
    assert gold["text"] == "The vagus nerve supplies the stomach."
    assert [relation["label"] for relation in gold["relations"]] == ["anatomical"]
