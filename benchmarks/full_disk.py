"""Fill the home's disk under a running server, try everything that writes, free it, and try again.

    sudo .venv/bin/python benchmarks/full_disk.py

Needs Linux and root, because it mounts a small tmpfs under a temporary folder.
"""

import contextlib
import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from kills import Site, copies, some_answer, wait_for, write_rows

from db.users import Role


class Trial:
    def __init__(self, site, disk):
        self.site, self.disk, self.filler = site, disk, disk / "filler"
        self.annotator, self.chance = site.client("annotator", Role.ANNOTATOR), random.Random(0)
        self.cards, self.acknowledged = [], []

    def fill(self, leaving=0):
        room = shutil.disk_usage(self.disk).free - leaving
        with self.filler.open("ab") as file:
            if room > 0:
                os.posix_fallocate(file.fileno(), file.tell(), room)

    def label(self, count):
        """Until the first refusal. The database's journal has room for some labels even on a full disk."""
        for _ in range(count):
            card, answer = self.cards[-1], some_answer(self.chance)
            reply = self.annotator.put(f"team/cards/{card['id']}/label", json={"relations": answer})
            if not reply.is_success:
                break
            self.acknowledged.append((self.cards.pop(), answer))
        return outcome(reply)

    def command(self, *arguments, out=subprocess.DEVNULL):
        done = subprocess.run(self.site.command(*arguments), stdout=out, stderr=subprocess.PIPE, text=True, timeout=400)
        if not done.returncode:
            return "ok"
        return ("CRASH: " if "Traceback" in done.stderr else "") + done.stderr.splitlines()[-1]

    def latest_run(self):
        return self.site.admin.get("team/runs").json()["runs"][0]

    def end_of_run(self, seconds=400):
        if not wait_for(lambda: self.latest_run()["state"] not in ("queued", "running"), seconds):
            return "CRASH: the run never ended"
        run = self.latest_run()
        return "ok" if run["state"] == "done" else run["message"]

    def train(self):
        reply = self.site.admin.post("team/runs")
        return self.end_of_run() if reply.is_success else outcome(reply)

    def everything(self):
        admin = self.site.admin
        corpus = write_rows(self.site.log.with_name("more.jsonl"), copies("more", 1))
        with (self.disk / "export.jsonl").open("wb") as export:
            return {
                "label": self.label(300),
                "import, API": outcome(admin.post("team/import", content=corpus.read_bytes())),
                "import, command": self.command("import", "other", corpus),
                "export, API": outcome(admin.get("team/export")),
                "export, command": self.command("export", "team", out=export),
                "backup": self.command("backup", self.disk / "backup.zip"),
                "train": self.train(),
            }

    def run(self):
        site = self.site
        site.start()
        assert wait_for(lambda: (project := site.admin.get("team").json())["encoded"] == project["pairs"], 180)
        for _ in range(3):
            self.cards += self.annotator.post("team/cards?limit=500").json()["cards"]
        assert self.label(60) == "ok"

        self.fill(leaving=8 << 20)
        refused = {"train, with no room for the model": self.train()}
        self.fill()
        refused |= self.everything() | {"train, command": self.command("train", "team")}
        rescue = {
            "export": self.command("export", "team"),
            "backup": self.command("backup", site.log.with_name("backup.zip")),
        }

        self.filler.unlink()
        site.admin.post("team/runs").raise_for_status()
        assert wait_for(lambda: self.latest_run()["state"] == "running", 120)
        self.fill()
        self.label(300)
        assert wait_for(lambda: not site.child_holding("training"), 120)
        time.sleep(5)  # The server notices the dead job, and can't record it.
        self.filler.unlink()
        refused["train, under way when the disk filled"] = self.end_of_run(30)
        freed = self.everything()
        faults = site.lost(self.acknowledged) | {
            "unclear": [step for step, said in refused.items() if "CRASH" in said or not names_the_cause(said)],
            "not_working": [step for step, said in [*rescue.items(), *freed.items()] if said != "ok"],
            "tracebacks_in_log": site.log.read_text().count("Traceback"),
            "database": site.home.db.faults(),
        }
        return {
            "labels_acknowledged": len(self.acknowledged),
            "full": refused,
            "full, writing to another disk": rescue,
            "freed": freed,
            "faults": faults,
        }


def outcome(reply):
    if reply.status_code == 500:
        return "CRASH: 500"
    return "ok" if reply.is_success else f"{reply.status_code}: {reply.json()['detail']}"


def names_the_cause(message):
    return any(words in message for words in ("disk is full", "No space left", "disk space"))


def main():
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        disk = scratch / "disk"
        disk.mkdir()
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", disk]).returncode:
            sys.exit("A tmpfs could not be mounted. This script needs root.")
        stack.callback(subprocess.run, ["umount", "--lazy", disk])
        site = Site(disk / "home", scratch / "log", 2)
        stack.callback(site.stop)
        result = Trial(site, disk).run()
        if failed := any(result["faults"].values()):
            print(site.log.read_text(), file=sys.stderr)
    print(json.dumps(result, indent=2))
    sys.exit(failed)


if __name__ == "__main__":
    main()
