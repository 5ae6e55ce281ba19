"""Builds the manual, and a gallery of the examples' reports. Arguments pick some of those."""

import shutil
import sys
from pathlib import Path

import riskwright
from riskwright.examples import EXAMPLES, write_example
from riskwright.tools.quarto import require_quarto

ROOT = Path(__file__).parent.parent
GALLERY = ROOT / "_site" / "gallery"


def add(study, name):
    riskwright.run(study, out=(out := study.with_name(f"{study.stem}-output")), to="html,pdf")
    for suffix in ("html", "pdf"):
        shutil.copyfile(out / f"report.{suffix}", GALLERY / f"{name}.{suffix}")
    return out


if __name__ == "__main__":
    if (done := require_quarto()("render", cwd=ROOT)).returncode:
        sys.exit(done.stderr)
    GALLERY.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or EXAMPLES:
        print(name, flush=True)
        folder = ROOT / "build" / "gallery" / name
        for old in [*folder.glob("*.*")]:  # the output stays, for its finished fits
            old.unlink()
        out = add(write_example(name, folder), name)
        if (text := ROOT / "docs" / "gallery" / f"{name}.markdown").exists():
            for file in riskwright.paper(out, manuscript=text).files:
                shutil.copyfile(file, GALLERY / f"{name}-{file.name}")
        if (validation := folder / "validation.yaml").exists():
            riskwright.lock(out, folder / "model.lock")
            add(validation, f"{name}-validation")
