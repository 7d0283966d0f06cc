"""Inputs past a limit are refused in a process that has little memory and little time."""

import gzip
import io
import os
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pytest

MB = 1 << 20
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from pathlib import Path
from graphdsm import loaders
reader, path = sys.argv[1:]
try:
    if reader == "decode_picture":
        loaders.decode_picture(Path(path).read_bytes(), path)
    else:
        for _ in getattr(loaders, reader)(path):
            pass
except loaders.InputError as error:
    print(error)
"""


def png(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(bytes(MB))) + chunk(b"IEND", b"")
    )


def zip_bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("a.jpg", "w") as member:
        for _ in range(140):
            member.write(bytes(MB))
    return file.getvalue()


def npy_header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return file.getvalue()


def gzip_bomb(start, unit):
    return gzip.compress(start) + gzip.compress(unit * (4 * MB // len(unit))) * 1000


CASES = {
    "endless word": ("read_corpus", lambda: b"a" * 40 * MB, "line 1 is longer than the limit"),
    "endless row": ("read_tags", lambda: b"a.jpg\tdog\n" + b"ab," * 12 * MB, "line 2 is longer than the limit"),
    "corpus bomb": ("read_corpus", lambda: gzip_bomb(b"", b"a\n"), "expands to more than"),
    "table bomb": ("read_tags", lambda: gzip_bomb(b"", b"a\tb\n"), "expands to more than"),
    "vector bomb": ("read_vectors", lambda: gzip_bomb(b"", b"a 1\n"), "expands to more than"),
    "tar bomb": ("Pictures", lambda: gzip_bomb(bytes(257) + b"ustar", b"\0"), "expands to more than"),
    "zip bomb": ("Pictures", zip_bomb, "expands to more than"),
    "large picture": ("decode_picture", lambda: png(12_500), "limit of 150,000,000 pixels"),
    "huge picture": ("decode_picture", lambda: png(100_000), "limit of 150,000,000 pixels"),
    "wide vectors": ("read_vectors", lambda: b"1 999999999\na 1\n", "the limit is 65,536"),
    "wide row": ("read_vectors", lambda: b"a" + b" 1" * 10_000_000, "the limit is 65,536"),
    "many vectors": ("read_vectors", lambda: b"99999999999 300\n", "numbers in all"),
    "claimed array": ("read_array", lambda: npy_header((10**6, 1000)), "is cut off"),
}


@pytest.mark.parametrize("case", CASES)
def test_refusal_is_quick_and_small(write, case):
    reader, content, message = CASES[case]
    command = [sys.executable, "-c", CAPPED, reader, write("input", content())]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert message in result.stdout, result.stderr
