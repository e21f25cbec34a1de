"""What the largest question banks cost: python -m tests.benchmarks.question_bank"""

import time

from knnviz.data.limits import MAX_BANK_VARIANTS
from knnviz.export.question_bank.canvas import write_canvas_package
from knnviz.export.question_bank.moodle import write_moodle_xml
from knnviz.export.question_bank.variants import Bank
from knnviz.lessons.practice.kinds import DEFAULT_WORKSHEET_KINDS
from tests.benchmarks.timing import print_header, print_row

KINDS_BY_TITLE = {
    "The six default kinds": DEFAULT_WORKSHEET_KINDS,
    "Six slow kinds": ("weighted", "mean", "hamming", "error", "curve", "overfitting"),
}


def main():
    print_header(f"{MAX_BANK_VARIANTS} variants of", "Format", "CPU time", "File size")
    for title, kinds in KINDS_BY_TITLE.items():
        for name, write_bank in (("Moodle", write_moodle_xml), ("Canvas", write_canvas_package)):
            start_time = time.process_time()
            content = write_bank(Bank(1, MAX_BANK_VARIANTS, kinds), lambda fraction: None)
            seconds = time.process_time() - start_time
            print_row(title, name, f"{seconds:.1f} s", f"{len(content) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
