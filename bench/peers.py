"""The other compilers: their recorded counts, and their commands for a case where the user has them."""
import csv
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
FRAME = BENCH / "code" / "peers"
NAMES = ("cc65", "oscar64", "nesfab")


@dataclass
class Record:
    cycles: float
    size: int | None


def recorded(case: str) -> dict[str, Record]:
    with (BENCH / "peers.tsv").open(newline="") as table:
        return {row["peer"]: Record(float(row["cycles"]), int(row["bytes"]) if row["bytes"] else None)
                for row in csv.DictReader(table, delimiter="\t") if row["case"] == case}


def copy_sources(case: Path, scratch: Path) -> Path:
    """Peers leave files beside their sources, so they work on a copy."""
    shutil.copytree(FRAME, scratch / "peers", dirs_exist_ok=True)
    return Path(shutil.copytree(case, scratch / case.name, dirs_exist_ok=True))


def cc65_game(folder: Path) -> list[list[str]]:
    """NESLIB names a folder with crt0.s, nrom_32k_vert.cfg and LIB/neslib.h. Its music driver is not called."""
    if "NESLIB" not in os.environ:
        return []
    shutil.copytree(os.environ["NESLIB"], folder, dirs_exist_ok=True)
    library = folder / "LIB" / "neslib.s"
    library.write_text(re.sub(r"jsr\s+FamiToneUpdate", "", library.read_text()))
    return [["cl65", "-t", "nes", "-Oirs", "-Cl", "-I", "LIB", "-C", "nrom_32k_vert.cfg", "crt0.s",
             "peer.c", "-o", "peer.nes"]]


def commands(peer: str, folder: Path, is_game: bool) -> list[list[str]]:
    """Ways to build peer.nes in `folder`, of which the fastest that shows the right picture counts."""
    program = shutil.which("cl65" if peer == "cc65" else peer)
    if not program:
        return []
    if peer == "cc65" and is_game:
        return cc65_game(folder)
    if peer == "cc65":
        return [["cl65", "-t", "none", "-Oirs", "-Cl", "-I", "../peers", "-C", "../peers/frame.cfg",
                 "../peers/frame.s", "peer.c", "-o", "peer.nes"]]
    if peer == "oscar64":
        return [[program, "-tm=nes", level, "-i=../peers", "-o=peer.nes", "peer.c"] for level in ("-O2", "-O3")]
    library = Path(program).resolve().parent / "lib"
    around = [str(library / "nes.fab"), str(library / "metasprite" / "metasprite.fab")]
    start = [program, "--system", "ntsc", "-o", "peer.nes", "peer.fab"]
    if is_game:
        return [[*start, "--controllers", pads, *around] for pads in ("1", "2")]
    return [[*start, "../peers/frame.fab"]]
