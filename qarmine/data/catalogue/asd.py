"""ASD, the synthetic table of NGEP's paper: three Boolean rules planted among eight columns.

    (a1 and a2) or not a3  ->  a4
    (a1 or a2) and a3      ->  a5
    not a1 and (a2 or a3)  ->  a6

Each consequent equals its left side, and a1, a2, a3, a7 and a8 are fair coins. The paper gives
neither its rows nor how they were drawn, and both "not" signs are our reading of an unprintable
character, so this is a reconstruction.
`python -m qarmine.data.catalogue.asd` writes datasets/asd.dat.
"""

import hashlib
import sys

_N_ROWS = 200


def asd_text() -> str:
    """Write the table as a KEEL file. Its rows are the same on every machine."""
    lines = ["@relation asd", *(f"@attribute a{i} {{0, 1}}" for i in range(1, 9)), "@data"]
    for coins in hashlib.shake_128(b"asd 1").digest(_N_ROWS):
        a1, a2, a3, a7, a8 = (coins >> bit & 1 for bit in range(5))
        a4, a5, a6 = (a1 and a2) or not a3, (a1 or a2) and a3, not a1 and (a2 or a3)
        lines.append(",".join(str(int(value)) for value in (a1, a2, a3, a4, a5, a6, a7, a8)))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    sys.stdout.write(asd_text())
