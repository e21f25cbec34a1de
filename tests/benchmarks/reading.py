"""Prints the CPU time and peak memory of reading each large file. Linux only.

Run it as `python -m tests.benchmarks.reading [NAME...]`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.data.large_files import HOSTILE_FILES, VALID_FILES

# Runs in a separate process, since a process's peak memory never decreases.
MEASUREMENT_SCRIPT = """
import json, re, sys, time
from pathlib import Path
from knnviz.data.reading.table import parse_table
from knnviz.data.reading.options import ReadOptions

def read_megabytes(name):
    return int(re.search(name + r":\\s+(\\d+)", Path("/proc/self/status").read_text())[1]) / 1024

parse_table(b"x,c\\n1,a\\n", ReadOptions())
data = Path(sys.argv[1]).read_bytes()
baseline, start = read_megabytes("VmRSS"), time.process_time()
try:
    result = str(parse_table(data, ReadOptions()).frame.shape)
except ValueError as error:
    result = str(error)
print(json.dumps([result, time.process_time() - start, read_megabytes("VmHWM") - baseline]))
"""


def measure_reading(data):
    """Return the table's shape or the error message, the CPU seconds, and the peak in MB."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "file")
        path.write_bytes(data)
        return json.loads(subprocess.check_output([sys.executable, "-c", MEASUREMENT_SCRIPT, path]))


if __name__ == "__main__":
    files = VALID_FILES | HOSTILE_FILES
    for name in sys.argv[1:] or files:
        data = files[name][0]()
        result, seconds, megabytes = measure_reading(data)
        size = len(data) / 1e6
        print(f"{name:28}{size:5.1f} MB file{seconds:6.2f} s{megabytes:5.0f} MB  {result[-70:]}")
