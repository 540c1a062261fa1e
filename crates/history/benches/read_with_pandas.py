"""Times pandas reading a `sacct -P` file and parsing its times. Usage: read_with_pandas.py FILE REPEATS."""

import importlib
import sys
import timeit
from functools import partial

# By name, so that checking this file does not need pandas.
pandas = importlib.import_module("pandas")


def read(path: str, engine: str) -> None:
    """Parse the three points in time. Durations, states, ids and resources stay text, which favours pandas."""
    jobs = pandas.read_csv(path, sep="|", engine=engine, na_values=["Unknown"], dtype={"JobID": str})
    for column in ("Submit", "Start", "End"):
        jobs[column] = pandas.to_datetime(jobs[column], format="ISO8601")


def main() -> None:
    """Print the best time of each engine."""
    path, repeats = sys.argv[1], int(sys.argv[2])
    for engine in ("c", "pyarrow"):
        seconds = min(timeit.repeat(partial(read, path, engine), number=1, repeat=repeats))
        print(f"pandas {pandas.__version__}, engine {engine}\t{seconds}")


if __name__ == "__main__":
    main()
